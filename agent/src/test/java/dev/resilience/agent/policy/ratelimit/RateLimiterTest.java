package dev.resilience.agent.policy.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.FakeClock;
import dev.resilience.agent.policy.Sections;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimiterTest {
  private static final long SECOND = 1_000_000_000;
  private final FakeClock clock = new FakeClock();

  private RateLimiter limiter(int limit) {
    return new RateLimiter(Sections.rateLimiter("limitForPeriod: " + limit), clock);
  }

  private static int takeAll(RateLimiter limiter) {
    int taken = 0;
    while (limiter.reserve(0) == 0) {
      taken++;
    }
    return taken;
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "1000, 0", "1001, 1000000", "100000, 1000000"})
  void theBurstIsTheLimitAndDoesNotDoubleAtAPeriodsEdge(int limit, long lateness) {
    RateLimiter limiter = limiter(limit);
    clock.advanceMillis(999);
    assertThat(takeAll(limiter)).isEqualTo(limit);
    assertThat(limiter.nanosUntilPermit()).isEqualTo(SECOND + lateness);
    clock.advanceNanos(SECOND + lateness - 1);
    assertThat(takeAll(limiter)).isZero();
    clock.advanceNanos(1);
    assertThat(limiter.available()).isEqualTo(limit);
    assertThat(takeAll(limiter)).isEqualTo(limit);
  }

  @Test
  void waitersGetLaterPermitsInOrderAndARejectionTakesNone() {
    RateLimiter limiter = limiter(2);
    limiter.reserve(0);
    clock.advanceMillis(400);
    limiter.reserve(0);

    assertThat(limiter.reserve(599_999_999)).isEqualTo(-1);
    assertThat(limiter.reserve(600_000_000)).isEqualTo(600_000_000);
    assertThat(limiter.reserve(Long.MAX_VALUE)).isEqualTo(SECOND);
    assertThat(limiter.reserve(Long.MAX_VALUE)).isEqualTo(1_600_000_000);
    assertThat(limiter.available()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"10, 8, 3", "10, 2, 0", "10, 5000, 4995", "5000, 10, 5"})
  void aNewLimitCountsThePermitsThatAreOut(int before, int after, int left) {
    RateLimiter limiter = limiter(before);
    IntStream.range(0, 5).forEach(i -> limiter.reserve(0));
    limiter.configure(Sections.rateLimiter("limitForPeriod: " + after));
    assertThat(limiter.available()).isEqualTo(left);
    assertThat(takeAll(limiter)).isEqualTo(left);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 1000, 1001, 4000})
  void noStretchOfAPeriodHoldsMoreThanTheLimitAndNoCallWaitsNeedlessly(int limit) {
    Random random = new Random(limit);
    RateLimiter limiter = limiter(limit);
    long lateness = limit > 1000 ? SECOND / 1000 : 0;
    List<Long> starts = new ArrayList<>();
    int rejected = 0;
    for (int call = 0; call < 40_000; call++) {
      int load = call / 5000 % 2 == 0 ? 1 : 3;
      clock.advanceNanos(random.nextLong(load * SECOND / limit));
      long now = clock.nanoTime();
      long earliest =
          starts.size() < limit ? 0 : Math.max(0, starts.get(starts.size() - limit) + SECOND - now);
      long patience = random.nextInt(4) == 0 ? random.nextLong(2 * SECOND) : 0;
      long wait = limiter.reserve(patience);
      if (wait < 0) {
        rejected++;
        assertThat(limiter.nanosUntilPermit())
            .isGreaterThan(patience)
            .isLessThanOrEqualTo(earliest + lateness);
      } else {
        assertThat(wait).isBetween(earliest, Math.min(patience, earliest + lateness));
        starts.add(now + wait);
      }
    }
    assertThat(rejected).isPositive();
    assertThat(starts).isSorted();
  }
}
