package dev.resilience.rules;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code circuitBreaker} section. */
public final class BreakerSettings {
  public final WindowType slidingWindowType;
  public final int slidingWindowSize;

  /** The minimum is never more than a count window holds. */
  public final int minimumNumberOfCalls;

  public final double failureRateThreshold;
  public final @Nullable Duration slowCallDurationThreshold;
  public final double slowCallRateThreshold;

  /** The wait is null for {@code auto}. */
  public final @Nullable Duration waitDurationInOpenState;

  public final boolean enableExponentialBackoff;
  public final double exponentialBackoffMultiplier;
  public final Duration exponentialMaxWaitDurationInOpenState;
  public final int permittedNumberOfCallsInHalfOpenState;
  public final Duration maxWaitDurationInHalfOpenState;
  public final boolean automaticTransitionFromOpenToHalfOpenEnabled;

  /** The ramp-up is zero if the file says {@code false}, and null if the file says nothing. */
  public final @Nullable Duration rampUp;

  /** An http or https URL, or a path on the target. */
  public final @Nullable URI healthCheck;

  /**
   * How long a call may wait for an open breaker. It is zero if the file says {@code false}, and
   * null if the file says nothing, in which case only message consumers wait.
   */
  public final @Nullable Duration waitWhileOpen;

  public BreakerSettings(
      WindowType slidingWindowType,
      int slidingWindowSize,
      int minimumNumberOfCalls,
      double failureRateThreshold,
      @Nullable Duration slowCallDurationThreshold,
      double slowCallRateThreshold,
      @Nullable Duration waitDurationInOpenState,
      boolean enableExponentialBackoff,
      double exponentialBackoffMultiplier,
      Duration exponentialMaxWaitDurationInOpenState,
      int permittedNumberOfCallsInHalfOpenState,
      Duration maxWaitDurationInHalfOpenState,
      boolean automaticTransitionFromOpenToHalfOpenEnabled,
      @Nullable Duration rampUp,
      @Nullable URI healthCheck,
      @Nullable Duration waitWhileOpen) {
    this.slidingWindowType = slidingWindowType;
    this.slidingWindowSize = slidingWindowSize;
    this.minimumNumberOfCalls = minimumNumberOfCalls;
    this.failureRateThreshold = failureRateThreshold;
    this.slowCallDurationThreshold = slowCallDurationThreshold;
    this.slowCallRateThreshold = slowCallRateThreshold;
    this.waitDurationInOpenState = waitDurationInOpenState;
    this.enableExponentialBackoff = enableExponentialBackoff;
    this.exponentialBackoffMultiplier = exponentialBackoffMultiplier;
    this.exponentialMaxWaitDurationInOpenState = exponentialMaxWaitDurationInOpenState;
    this.permittedNumberOfCallsInHalfOpenState = permittedNumberOfCallsInHalfOpenState;
    this.maxWaitDurationInHalfOpenState = maxWaitDurationInHalfOpenState;
    this.automaticTransitionFromOpenToHalfOpenEnabled =
        automaticTransitionFromOpenToHalfOpenEnabled;
    this.rampUp = rampUp;
    this.healthCheck = healthCheck;
    this.waitWhileOpen = waitWhileOpen;
  }

  /** Whether the window size counts calls or seconds. */
  public enum WindowType {
    COUNT_BASED,
    TIME_BASED
  }
}
