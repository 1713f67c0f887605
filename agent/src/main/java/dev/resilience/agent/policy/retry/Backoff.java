package dev.resilience.agent.policy.retry;

import dev.resilience.rules.RetrySettings;
import java.util.Random;

/** The wait before another attempt. */
public final class Backoff {
  private Backoff() {}

  /**
   * Returns the wait in nanoseconds.
   *
   * @param failedAttempts how many attempts have failed, from 1
   * @param previousWaitNanos the wait before the attempt that just failed, or 0
   */
  public static long nanos(
      RetrySettings settings, int failedAttempts, long previousWaitNanos, Random random) {
    // In doubles, which saturate where longs would wrap around.
    double first = (double) settings.waitDuration.toNanos();
    double longest = (double) settings.exponentialMaxWaitDuration.toNanos();
    double multiplier = settings.exponentialBackoffMultiplier;
    double grown = first * Math.min(Math.pow(multiplier, failedAttempts - 1), 0x1p63);
    double plain = Math.min(grown, longest);
    switch (settings.jitter) {
      case FULL:
        return (long) between(0, plain, random);
      case EQUAL:
        return (long) between(plain / 2, plain, random);
      case DECORRELATED:
        double previous = Math.max(first, (double) previousWaitNanos);
        return (long) Math.min(between(first, 3 * previous, random), longest);
      case RANDOMIZED:
        double spread = grown * settings.randomizedWaitFactor;
        double wait = between(grown - spread, grown + spread, random);
        // As in Resilience4j, the longest wait bounds only a wait that grows.
        return (long) (multiplier > 1 ? Math.min(wait, longest) : wait);
      case NONE:
        break;
    }
    return (long) plain;
  }

  private static double between(double low, double high, Random random) {
    return low + (high - low) * random.nextDouble();
  }
}
