package dev.resilience.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.netflix.hystrix.contrib.javanica.annotation.DefaultProperties;
import com.netflix.hystrix.contrib.javanica.annotation.HystrixCollapser;
import com.netflix.hystrix.contrib.javanica.annotation.HystrixCommand;
import com.netflix.hystrix.contrib.javanica.annotation.HystrixProperty;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.read.RulesReader;
import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker;
import io.github.resilience4j.ratelimiter.annotation.RateLimiter;
import io.github.resilience4j.retry.annotation.Retry;
import io.github.resilience4j.timelimiter.annotation.TimeLimiter;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportRulesTest {
  @TempDir Path folder;

  private StringWriter out = new StringWriter();
  private StringWriter err = new StringWriter();

  @SuppressWarnings("unused")
  static class Base {
    String cached(String id, int[] counts, Exception cause) {
      return id;
    }
  }

  @SuppressWarnings("unused")
  static class Shop extends Base {
    @CircuitBreaker(name = "prices")
    @Retry(name = "${retry.name}", fallbackMethod = "cached")
    @RateLimiter(name = "api", permits = 2)
    String price(String id, int[] counts) {
      return id;
    }

    @CircuitBreaker(name = "prices", fallbackMethod = "whenOpen")
    @Bulkhead(name = "unlisted", configuration = "small", type = Bulkhead.Type.THREADPOOL)
    String price(String id) {
      return id;
    }

    String whenOpen(String id, CallNotPermittedException cause) {
      return id;
    }

    @CircuitBreaker(name = "orders", fallbackMethod = "cached")
    @Retry(name = "orders")
    String order(String id, int[] counts) {
      return id;
    }

    @Retry(name = "hidden")
    private void hidden() {}
  }

  @SuppressWarnings("unused")
  @TimeLimiter(name = "stock", fallbackMethod = "none")
  static class Stock {
    void count() {}

    void list() {}

    @TimeLimiter(name = "slow")
    void report() {}

    void none(Throwable cause) {}
  }

  @SuppressWarnings("unused")
  @DefaultProperties(
      groupKey = "legacy",
      ignoreExceptions = IllegalStateException.class,
      commandProperties =
          @HystrixProperty(name = "circuitBreaker.requestVolumeThreshold", value = "7"),
      threadPoolProperties = @HystrixProperty(name = "coreSize", value = "4"))
  static class Legacy {
    @HystrixCommand(
        fallbackMethod = "guest",
        commandProperties = {
          @HystrixProperty(
              name = "execution.isolation.thread.timeoutInMilliseconds",
              value = "300"),
          @HystrixProperty(name = "circuitBreaker.errorThresholdPercentage", value = "10")
        })
    String user(long id) {
      return "";
    }

    String guest(long id) {
      return "";
    }

    @HystrixCommand(commandKey = "Mail", defaultFallback = "nothing")
    void send(String to) {}

    void nothing() {}

    @HystrixCollapser(batchMethod = "users")
    void batched() {}
  }

  private int run(Object... arguments) {
    out = new StringWriter();
    err = new StringWriter();
    return Main.run(
        Arrays.stream(arguments).map(Object::toString).toArray(String[]::new),
        new PrintWriter(out),
        new PrintWriter(err));
  }

  /** Imports for a Spring Boot jar of the classes, and checks the rules against that jar. */
  private Map<String, Rule> imported(String properties, Class<?>... classes) throws Exception {
    Path jar = folder.resolve("app.jar");
    try (JarOutputStream archive = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Class<?> type : classes) {
        String file = "/" + type.getName().replace('.', '/') + ".class";
        archive.putNextEntry(new JarEntry("BOOT-INF/classes" + file));
        try (InputStream in = type.getResourceAsStream(file)) {
          in.transferTo(archive);
        }
      }
    }
    Path source = Files.writeString(folder.resolve("application.properties"), properties);
    assertThat(run("import", source, "--classpath", jar)).as("%s", err).isZero();
    Path rules = Files.writeString(folder.resolve("rules.yml"), out.toString());
    assertThat(run("check", rules, "--classpath", jar)).as("%s", err).isZero();
    return RulesReader.read(rules).rules.stream()
        .collect(Collectors.toMap(rule -> rule.name, rule -> rule));
  }

  private String comments() throws IOException {
    return Files.readString(folder.resolve("rules.yml")).replaceAll("\n *# +", " ");
  }

  private static List<String> fallbacks(Rule rule) {
    return rule.fallback.stream()
        .map(fallback -> ((FallbackSettings.Method) fallback).methodName)
        .toList();
  }

  @Test
  void resilience4jAnnotationsGiveTheMethodsAndTheFallbacksThatFit() throws Exception {
    Map<String, Rule> rules =
        imported(
            """
        retry.name=patient
        resilience4j.retry.instances.patient.maxAttempts=9
        resilience4j.circuitbreaker.configs.default.slidingWindowSize=12
        resilience4j.thread-pool-bulkhead.configs.small.maxThreadPoolSize=3
        resilience4j.timelimiter.instances.slow.timeoutDuration=1m
        """,
            Base.class,
            Shop.class,
            Stock.class);
    assertThat(rules).containsOnlyKeys("prices", "prices-2", "orders", "stock", "slow");
    Rule prices = rules.get("prices");
    assertThat(prices.selector.patterns(Kinds.METHOD))
        .singleElement()
        .hasToString(Shop.class.getName() + ".price(String, int[])");
    assertThat(prices.retry.maxAttempts).isEqualTo(9);
    assertThat(prices.circuitBreaker.slidingWindowSize).isEqualTo(12);
    assertThat(prices.rateLimiter.shared).isEqualTo("api-ratelimiter");
    assertThat(fallbacks(prices)).containsExactly("cached");
    assertThat(rules.get("prices-2").bulkhead.threadPool.maxThreadPoolSize).isEqualTo(3);
    assertThat(rules.get("prices-2").fallback).isEmpty();
    assertThat(rules.get("orders").retry).isNull();
    assertThat(rules.get("stock").selector.patterns(Kinds.METHOD))
        .extracting(method -> method.name())
        .containsExactly("count", "list");
    assertThat(fallbacks(rules.get("stock"))).containsExactly("none");
    assertThat(rules.get("slow").timeout).hasMinutes(1);
    assertThat(comments())
        .contains(
            "private or static",
            "Each now opens on its own",
            "which the agent does not throw",
            "several permits",
            "before @Retry saw it");
  }

  @Test
  void aHystrixAnnotationBeatsTheDefaultKeysButNotTheCommandsOwn() throws Exception {
    Map<String, Rule> rules =
        imported(
            """
        hystrix.command.default.execution.isolation.thread.timeoutInMilliseconds=2000
        hystrix.command.user.circuitBreaker.errorThresholdPercentage=33
        hystrix.threadpool.legacy.maxQueueSize=2
        """,
            Legacy.class);
    assertThat(rules).containsOnlyKeys("user", "Mail");
    Rule user = rules.get("user");
    assertThat(user.timeout).hasMillis(300);
    assertThat(user.circuitBreaker.failureRateThreshold).isEqualTo(33);
    assertThat(user.circuitBreaker.minimumNumberOfCalls).isEqualTo(20);
    assertThat(user.bulkhead.maxConcurrentCalls).isEqualTo(6);
    assertThat(user.failures.ignoreExceptions).contains("java.lang.IllegalStateException");
    assertThat(fallbacks(user)).containsExactly("guest");
    Rule mail = rules.get("Mail");
    assertThat(mail.timeout).hasSeconds(2);
    assertThat(mail.circuitBreaker.minimumNumberOfCalls).isEqualTo(7);
    assertThat(mail.bulkhead.shared).isEqualTo("legacy").isEqualTo(user.bulkhead.shared);
    assertThat(mail.fallback).isEmpty();
    assertThat(comments()).contains("The fallback 'nothing'", "HystrixCollapser on");
  }

  @Test
  void aLaterFileAndTheChosenProfileWin() throws Exception {
    String key = "resilience4j.bulkhead.instances.a.";
    Path first =
        Files.writeString(
            folder.resolve("one.yml"),
            key + "maxConcurrentCalls: 1\n" + key + "maxWaitDuration: 1");
    Path second = Files.writeString(folder.resolve("two.properties"), key + "maxConcurrentCalls=2");
    Files.writeString(folder.resolve("one-eu.yml"), key + "maxWaitDuration: 3");
    assertThat(run("import", first, second, "--profile", "prod, eu")).isZero();
    assertThat(out.toString()).contains("maxConcurrentCalls: 2\n", "maxWaitDuration: 3ms\n");
    assertThat(err.toString()).contains("with methods to fill in: 1");
  }

  @Test
  void aClassPathWithNoAnnotationsIsPointedOut() throws Exception {
    try (InputStream in = Base.class.getResourceAsStream("ImportRulesTest$Base.class")) {
      Files.copy(in, folder.resolve("Base.class"));
    }
    Path file = Files.writeString(folder.resolve("a.yml"), "resilience4j.retry.instances.a:");
    assertThat(run("import", file, "--classpath", folder)).isZero();
    assertThat(out.toString()).contains("No method on the class path", "FILL.IN");
  }

  @Test
  void aBadFileIsAFailureAndBadUsageIsToldApart() {
    assertThat(run("import", folder.resolve("none.yml"))).isEqualTo(1);
    assertThat(err.toString().lines())
        .containsExactly(folder.resolve("none.yml") + ": there is no such file");
    assertThat(out.toString()).isEmpty();
    assertThat(run("import", folder)).isEqualTo(1);
    assertThat(err.toString()).contains("this is a folder");
    assertThat(run("import")).isEqualTo(2);
  }
}
