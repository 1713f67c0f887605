package dev.resilience.agent.fleet;

import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.rules.RateLimiterSettings;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** This JVM's share of one fleet-wide limit. */
final class Lease {
  /** The demand that is reported follows the calls with this delay. */
  private static final double SMOOTHING_NANOS = 1e9;

  final String name;
  final RateLimiter limiter;

  /** This is the limit of the whole fleet. */
  RateLimiterSettings whole;

  private double perNano;
  private long askedBefore = -1;
  private long reportedAt;

  Lease(String name, RateLimiter limiter) {
    this.name = name;
    this.limiter = limiter;
    this.whole = limiter.settings();
  }

  /** Adds this lease's five arguments for the script. */
  void addArguments(long now, List<String> arguments) {
    long asked = limiter.asked();
    long elapsed = Math.max(1, now - reportedAt);
    if (askedBefore >= 0) {
      perNano +=
          ((asked - askedBefore) / (double) elapsed - perNano)
              * Math.min(1, elapsed / SMOOTHING_NANOS);
    }
    askedBefore = asked;
    reportedAt = now;
    long period = whole.limitRefreshPeriod.toNanos();
    long used = limiter.inUse();
    // Over a long period, what is used and the next few seconds say more than the rate would.
    double demand =
        Math.max((double) used, Math.min(perNano * period, used + perNano * 2 * SMOOTHING_NANOS));
    long[] values = {
      whole.limitForPeriod,
      TimeUnit.NANOSECONDS.toMillis(period),
      (long) Math.ceil(demand),
      used,
      limiter.settings().limitForPeriod
    };
    for (long value : values) {
      arguments.add(Long.toString(value));
    }
  }
}
