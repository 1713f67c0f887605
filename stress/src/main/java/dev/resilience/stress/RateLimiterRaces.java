package dev.resilience.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.rules.RateLimiterSettings;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;

/** Races over the permits of a rate limiter, on a clock that stands still. */
public final class RateLimiterRaces {
  private static RateLimiter limiter(int limit) {
    return new RateLimiter(settings(limit), () -> 0);
  }

  private static RateLimiterSettings settings(int limit) {
    return new RateLimiterSettings(limit, Duration.ofSeconds(1), Duration.ZERO, null, false);
  }

  private RateLimiterRaces() {}

  /** One passes now and the other a period later. */
  @JCStressTest
  @Outcome(id = "0, 1, 2", expect = ACCEPTABLE, desc = "the first passes")
  @Outcome(id = "1, 0, 2", expect = ACCEPTABLE, desc = "the second passes")
  @State
  public static class TwoWaiters {
    private final RateLimiter limiter = limiter(1);

    private int secondsToWait() {
      return (int) TimeUnit.NANOSECONDS.toSeconds(limiter.reserve(Long.MAX_VALUE));
    }

    @Actor
    public void one(III_Result r) {
      r.r1 = secondsToWait();
    }

    @Actor
    public void other(III_Result r) {
      r.r2 = secondsToWait();
    }

    @Arbiter
    public void after(III_Result r) {
      r.r3 = secondsToWait();
    }
  }

  /** The last permit is taken once, with or without the lock. */
  @JCStressTest
  @Outcome(id = "0, -1, 0", expect = ACCEPTABLE, desc = "by the first")
  @Outcome(id = "-1, 0, 0", expect = ACCEPTABLE, desc = "by the second")
  @State
  public static class LastPermitOfALargeLimit {
    private final RateLimiter limiter = limiter(1001);

    public LastPermitOfALargeLimit() {
      for (int i = 0; i < 1000; i++) {
        limiter.reserve(0);
      }
    }

    @Actor
    public void one(III_Result r) {
      r.r1 = (int) limiter.reserve(0);
    }

    @Actor
    public void other(III_Result r) {
      r.r2 = (int) limiter.reserve(0);
    }

    @Arbiter
    public void after(III_Result r) {
      r.r3 = limiter.available();
    }
  }

  /** A permit taken without the lock still counts after a reload. */
  @JCStressTest
  @Outcome(id = "0, 2997", expect = ACCEPTABLE, desc = "three permits are out")
  @State
  public static class ReloadAndCall {
    private final RateLimiter limiter = limiter(2000);

    @Actor
    public void call(II_Result r) {
      r.r1 = (int) (limiter.reserve(0) + limiter.reserve(0));
    }

    @Actor
    public void reloadAndCall(II_Result r) {
      limiter.configure(settings(3000));
      limiter.reserve(0);
    }

    @Arbiter
    public void after(II_Result r) {
      r.r2 = limiter.available();
    }
  }
}
