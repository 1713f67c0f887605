package dev.resilience.it.bench;

import static dev.resilience.it.limits.CappedRun.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.limits.CappedRun;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Four times the file should take about four times as long; a square would take sixteen. */
class LargeFileBenchmarkIT {
  private static final String RULE =
      """
      - name: r%1$d
        http: GET,HEAD service-%1$d.orders.internal:8443/api/version-2/customers/*/items/**
        circuitBreaker: {failureRateThreshold: 30%%, waitDurationInOpenState: 10s}
        bulkhead: {maxConcurrentCalls: 25, maxWaitDuration: 10ms}
        retry: {maxAttempts: 3, waitDuration: 100ms}
        timeout: 5s\
      """;
  private static final String INSTANCE =
      """
      resilience4j.circuitbreaker.instances.r%1$d.failureRateThreshold: 30
      resilience4j.circuitbreaker.instances.r%1$d.waitDurationInOpenState: %1$d1ms
      resilience4j.circuitbreaker.instances.r%1$d.permittedNumberOfCallsInHalfOpenState: 5
      resilience4j.circuitbreaker.instances.r%1$d.automaticTransitionFromOpenToHalfOpenEnabled: true
      resilience4j.circuitbreaker.instances.r%1$d.recordExceptions: [java.io.IOException, java.util.concurrent.TimeoutException, com.acme.orders.client.UnavailableException]\
      """;

  private final Bench table =
      new Bench(
          "Files just below the limits: processor time beyond a file of one rule, in a 256 MB heap",
          "command",
          "rules",
          "size",
          "a quarter",
          "half",
          "whole",
          "whole / quarter");

  @Test
  void timeGrowsWithTheSizeOfTheFile() {
    measure("check", 10_000, count -> "rules:\n" + lines(count, RULE::formatted));
    measure("import", 2000, count -> lines(count, INSTANCE::formatted));
    table.print();
  }

  private void measure(String command, int limit, IntFunction<String> file) {
    long whole = millis(command, Bench.size(limit, 4), file);
    if (Bench.FULL) {
      long base = millis(command, 1, file);
      long quarter = millis(command, limit / 4, file) - base;
      long half = millis(command, limit / 2, file) - base;
      table.row(
          command,
          limit,
          Bench.format("%.2f MB", file.apply(limit).length() / 1048576.0),
          quarter + " ms",
          half + " ms",
          (whole - base) + " ms",
          Bench.against((whole - base) / (double) quarter, 5));
    }
  }

  private static long millis(String command, int rules, IntFunction<String> file) {
    long least = Long.MAX_VALUE;
    for (int round = Bench.size(3, 1); round > 0; round--) {
      CappedRun run = CappedRun.of(256, command, file.apply(rules));
      assertThat(run.status()).as(run.err()).isZero();
      assertThat(run.out().contains("r" + (rules - 1) + "\n")).as("prints the last rule").isTrue();
      least = Math.min(least, run.processorTime().toMillis());
    }
    return least;
  }
}
