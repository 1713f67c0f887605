package dev.resilience.agent.policy.breaker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.rules.BreakerSettings;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the same random calls through our breaker and Resilience4j's. Three differences listed in
 * docs/resilience4j.md are evened out, each where it is marked.
 */
class BreakerDifferentialTest {
  @ParameterizedTest
  @ValueSource(strings = {"COUNT_BASED", "TIME_BASED"})
  void statesDecisionsAndCountsAgreeWithResilience4j(String windowType) {
    Set<String> seen = new HashSet<>();
    for (int seed = 0; seed < 150; seed++) {
      Pair pair = new Pair(windowType, seed);
      for (int step = 0; step < 1500; step++) {
        pair.step(step);
      }
      pair.transitions.forEach(
          t -> seen.add(t.from + ">" + t.to + (t.reason.contains("slower") ? " slow" : "")));
    }
    assertThat(seen)
        .containsExactlyInAnyOrder(
            "CLOSED>OPEN",
            "CLOSED>OPEN slow",
            "OPEN>HALF_OPEN",
            "HALF_OPEN>OPEN",
            "HALF_OPEN>OPEN slow",
            "HALF_OPEN>CLOSED");
  }

  private record Call(Ticket ticket, int transitionsBefore) {}

  private static final class Pair extends BreakerFixture {
    private final Exception failure = new Exception();

    private final Random random;
    private final String keys;
    private final io.github.resilience4j.circuitbreaker.CircuitBreaker oracle;
    private final List<Call> inFlight = new ArrayList<>();
    private double failureChance;
    private double slowChance;

    Pair(String windowType, int seed) {
      random = new Random(seed * 7919L);
      // Difference: probes expire one by one. They never do here.
      keys =
          """
          slidingWindowType: %s, slidingWindowSize: %d, minimumNumberOfCalls: %d,
          failureRateThreshold: %d%%, slowCallRateThreshold: %d%%, slowCallDurationThreshold: 1s,
          permittedNumberOfCallsInHalfOpenState: %d, maxWaitDurationInHalfOpenState: 1h,
          waitDurationInOpenState: %dms%s"""
              .formatted(
                  windowType,
                  random.nextInt(1, 25),
                  random.nextInt(1, 15),
                  5 * random.nextInt(2, 21),
                  5 * random.nextInt(2, 21),
                  random.nextInt(1, 7),
                  100 * random.nextInt(1, 20),
                  random.nextBoolean()
                      ? ""
                      : ", enableExponentialBackoff: true, exponentialBackoffMultiplier: 2, exponentialMaxWaitDurationInOpenState: 5s")
              .replace('\n', ' ');
      given(keys);
      oracle =
          io.github.resilience4j.circuitbreaker.CircuitBreaker.of(
              "oracle", config(breaker.settings()));
    }

    private CircuitBreakerConfig config(BreakerSettings settings) {
      IntervalFunction wait =
          settings.enableExponentialBackoff
              ? IntervalFunction.ofExponentialBackoff(
                  settings.waitDurationInOpenState,
                  settings.exponentialBackoffMultiplier,
                  settings.exponentialMaxWaitDurationInOpenState)
              : IntervalFunction.of(settings.waitDurationInOpenState);
      return CircuitBreakerConfig.custom()
          .slidingWindow(
              settings.slidingWindowSize,
              settings.minimumNumberOfCalls,
              CircuitBreakerConfig.SlidingWindowType.valueOf(settings.slidingWindowType.name()),
              CircuitBreakerConfig.SlidingWindowSynchronizationStrategy.SYNCHRONIZED)
          .failureRateThreshold((float) settings.failureRateThreshold)
          .slowCallRateThreshold((float) settings.slowCallRateThreshold)
          .slowCallDurationThreshold(settings.slowCallDurationThreshold)
          .permittedNumberOfCallsInHalfOpenState(settings.permittedNumberOfCallsInHalfOpenState)
          // Difference: our wait is over at its last instant, theirs just after it.
          .waitIntervalFunctionInOpenState(round -> wait.apply(round) - 1)
          .clock(new WallClock(clock))
          .build();
    }

    void step(int step) {
      if (step % 100 == 0) {
        failureChance = Math.max(0, random.nextDouble(-0.5, 1));
        slowChance = Math.max(0, random.nextDouble(-0.7, 1));
      }
      int action = random.nextInt(100);
      if (action < 40) {
        admit(step);
      } else if (action < 85) {
        finishAny();
      } else if (action < 95) {
        clock.advanceMillis(100L * random.nextInt(action == 85 ? 100 : 8));
      } else if (action < 97) {
        breaker.tick();
      } else {
        // Only now and then: looking tidies the window, which could hide a fault.
        compareCounts(step);
      }
      assertThat(breaker.state().name())
          .as("step %d with %s", step, keys)
          .isEqualTo(oracle.getState().name());
    }

    private void admit(int step) {
      Ticket ticket = breaker.admit();
      assertThat(ticket != null)
          .as("step %d with %s", step, keys)
          .isEqualTo(oracle.tryAcquirePermission());
      if (ticket != null) {
        inFlight.add(new Call(ticket, transitions.size()));
      }
    }

    private void finishAny() {
      if (inFlight.isEmpty()) {
        return;
      }
      Call call = inFlight.remove(random.nextInt(inFlight.size()));
      boolean ignored = random.nextInt(15) == 0;
      boolean failed = random.nextDouble() < failureChance;
      boolean slow = random.nextDouble() < slowChance;
      // Difference: an outcome belongs to the state that admitted it, so theirs hears of no other.
      if (call.transitionsBefore == transitions.size()) {
        if (ignored) {
          oracle.releasePermission();
        } else if (failed) {
          oracle.onError(slow ? 2 : 0, TimeUnit.SECONDS, failure);
        } else {
          oracle.onSuccess(slow ? 2 : 0, TimeUnit.SECONDS);
        }
      }
      if (ignored) {
        call.ticket.release();
      } else {
        call.ticket.record(failed, slow, null);
      }
    }

    private void compareCounts(int step) {
      Snapshot ours = breaker.snapshot();
      if (ours.state == State.OPEN && Window.isTimed(breaker.settings())) {
        return; // Ours keeps showing the calls that opened it; theirs lets them age.
      }
      var theirs = oracle.getMetrics();
      assertThat(
              new double[] {
                (double) ours.bufferedCalls,
                (double) ours.failedCalls,
                (double) ours.slowCalls,
                (double) ours.slowFailedCalls,
                ours.failureRate,
                ours.slowCallRate
              })
          .as("step %d with %s", step, keys)
          .containsExactly(
              new double[] {
                theirs.getNumberOfBufferedCalls(),
                theirs.getNumberOfFailedCalls(),
                theirs.getNumberOfSlowCalls(),
                theirs.getNumberOfSlowFailedCalls(),
                theirs.getFailureRate(),
                theirs.getSlowCallRate()
              },
              within(0.001));
    }
  }

  private static final class WallClock extends java.time.Clock {
    private final Clock source;

    WallClock(Clock source) {
      this.source = source;
    }

    @Override
    public Instant instant() {
      return Instant.EPOCH.plusSeconds(1000).plusNanos(source.nanoTime());
    }

    @Override
    public ZoneId getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public java.time.Clock withZone(ZoneId zone) {
      throw new UnsupportedOperationException();
    }
  }
}
