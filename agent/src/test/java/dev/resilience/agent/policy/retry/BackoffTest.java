package dev.resilience.agent.policy.retry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.Sections;
import dev.resilience.rules.RetrySettings;
import io.github.resilience4j.core.IntervalFunction;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
  private static final long MILLI = 1_000_000;
  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      jitter: none                                    | 1    | 0    | 500  | 500
      jitter: none                                    | 3    | 0    | 2000 | 2000
      jitter: none                                    | 5000 | 0    | 5000 | 5000
      jitter: none, waitDuration: 0                   | 5000 | 0    | 0    | 0
      jitter: none, enableExponentialBackoff: false   | 9    | 0    | 500  | 500
      jitter: none, waitDuration: 10s                 | 2    | 0    | 10000 | 10000
      jitter: full                                    | 2    | 0    | 0    | 1000
      jitter: full                                    | 5000 | 0    | 0    | 5000
      jitter: equal                                   | 2    | 0    | 500  | 1000
      jitter: decorrelated                            | 1    | 0    | 500  | 1500
      jitter: decorrelated                            | 2    | 1200 | 500  | 3600
      jitter: decorrelated                            | 3    | 3000 | 500  | 5000
      """)
  void waitsFillTheirRange(String keys, int failedAttempts, long previous, long least, long most) {
    RetrySettings settings = Sections.retry(keys);
    assertFills(
        () -> Backoff.nanos(settings, failedAttempts, previous * MILLI, random) / MILLI,
        least,
        most);
  }

  @Test
  void waitsWithoutJitterAgreeWithResilience4j() {
    for (int round = 0; round < 100; round++) {
      long first = random.nextInt(1, 2000);
      long longest = first + random.nextInt(60_000);
      int multiplier = random.nextInt(2, 5);
      RetrySettings settings =
          Sections.retry(
              "jitter: none, waitDuration: %dms, exponentialBackoffMultiplier: %d, exponentialMaxWaitDuration: %dms"
                  .formatted(first, multiplier, longest));
      IntervalFunction oracle = IntervalFunction.ofExponentialBackoff(first, multiplier, longest);
      for (int attempt = 1; attempt < 40; attempt++) {
        assertThat(Backoff.nanos(settings, attempt, 0, random))
            .isEqualTo(oracle.apply(attempt) * MILLI);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"true, 500", "false, 500", "false, 10000"})
  void randomizedWaitsSpanWhatResilience4jsDo(boolean grows, long first) {
    RetrySettings settings =
        Sections.retry(
            "enableRandomizedWait: true, randomizedWaitFactor: 0.3, waitDuration: %dms, enableExponentialBackoff: %s"
                .formatted(first, grows));
    IntervalFunction oracle =
        grows
            ? IntervalFunction.ofExponentialRandomBackoff(first, 2, 0.3, 5000)
            : IntervalFunction.ofRandomized(first, 0.3);
    IntStream.range(1, 8)
        .forEach(
            attempt -> {
              LongSummaryStatistics theirs = sample(() -> oracle.apply(attempt));
              assertFills(
                  () -> Backoff.nanos(settings, attempt, 0, random) / MILLI,
                  theirs.getMin(),
                  theirs.getMax());
            });
  }

  private static void assertFills(LongSupplier millis, long least, long most) {
    LongSummaryStatistics waits = sample(millis);
    long slack = (most - least) / 50;
    assertThat(waits.getMin()).isBetween(least - slack, least + slack);
    assertThat(waits.getMax()).isBetween(most - slack, most + slack);
  }

  private static LongSummaryStatistics sample(LongSupplier millis) {
    return LongStream.generate(millis).limit(5000).summaryStatistics();
  }
}
