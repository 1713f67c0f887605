package dev.resilience.rules;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code rateLimiter} section. */
public final class RateLimiterSettings {
  public final int limitForPeriod;
  public final Duration limitRefreshPeriod;
  public final Duration timeoutDuration;
  public final @Nullable String shared;

  /** Whether the limit is for all JVMs together. */
  public final boolean fleet;

  public RateLimiterSettings(
      int limitForPeriod,
      Duration limitRefreshPeriod,
      Duration timeoutDuration,
      @Nullable String shared,
      boolean fleet) {
    this.limitForPeriod = limitForPeriod;
    this.limitRefreshPeriod = limitRefreshPeriod;
    this.timeoutDuration = timeoutDuration;
    this.shared = shared;
    this.fleet = fleet;
  }

  /** Returns these settings for one JVM's share of a fleet's limit. */
  public RateLimiterSettings withLimit(int share) {
    return new RateLimiterSettings(share, limitRefreshPeriod, timeoutDuration, shared, fleet);
  }
}
