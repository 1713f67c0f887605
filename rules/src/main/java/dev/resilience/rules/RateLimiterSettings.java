package dev.resilience.rules;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code rateLimiter} section. */
public final class RateLimiterSettings {
  public final int limitForPeriod;
  public final Duration limitRefreshPeriod;
  public final Duration timeoutDuration;
  public final @Nullable String shared;

  public RateLimiterSettings(
      int limitForPeriod,
      Duration limitRefreshPeriod,
      Duration timeoutDuration,
      @Nullable String shared) {
    this.limitForPeriod = limitForPeriod;
    this.limitRefreshPeriod = limitRefreshPeriod;
    this.timeoutDuration = timeoutDuration;
    this.shared = shared;
  }
}
