package dev.resilience.rules.importer;

import dev.resilience.rules.Rule;
import dev.resilience.rules.read.RulesReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** Runs imports of text, and holds the samples. */
final class Imports {
  /** Scales the seeded tests. */
  static final int RUNS = Integer.getInteger("import.runs", 600);

  static final String YAML =
      """
      app: {version: @project.version@, wait: 2s}
      shared: &shared
        sliding-window-size: 30
        failure_rate_threshold: 40
      resilience4j.circuitbreaker:
        configs:
          default:
            <<: *shared
            registerHealthIndicator: true
            ignoreExceptions:
              - com.acme.Declined
              - com.acme.Unknown
        instances:
          payments:
            waitDurationInOpenState: 5000
      resilience4j:
        retry.instances.payments: {maxAttempts: 4, waitDuration: "${app.wait}"}
        timelimiter:
          instances:
            payments:
      ---
      spring.config.activate.on-profile: prod & !eu
      resilience4j.circuitbreaker.configs.default.ignore-exceptions: [com.acme.Other]
      """;

  static final String PROPERTIES =
      """
      # Hystrix
      hystrix.command.default.execution.isolation.thread.timeoutInMilliseconds=2500
      hystrix.command.Prices#get(String).circuitBreaker.errorThresholdPercentage = 25
      hystrix.command.stock.execution.isolation.strategy: SEMAPHORE
      hystrix.threadpool.default.maxQueueSize=50
      hystrix.collapser.default.maxRequestsInBatch=5
      resilience4j.retry.instances.a.retry-exceptions[1]=java.io.IOException
      resilience4j.retry.instances.a.retry-exceptions[0]=\\
          java.sql.SQLException
      #---
      spring.profiles=prod
      hystrix.command.stock.circuitBreaker.forceOpen=true
      """;

  private Imports() {}

  static String text(Path file, String content, String... profiles) throws Exception {
    return Import.of(
            List.of(Files.writeString(file, content)), List.of(profiles), Application.UNKNOWN)
        .text;
  }

  static Rule rule(String text, String name) throws Exception {
    return RulesReader.parse(text).rules.stream()
        .filter(rule -> rule.name.equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** The comments, with their wrapped lines joined. */
  static String prose(String text) {
    return text.replaceAll("\n *# +", " ");
  }

  static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
