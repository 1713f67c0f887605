package dev.resilience.rules;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code retry} section. */
public final class RetrySettings {
  public final int maxAttempts;
  public final Duration waitDuration;

  /** The multiplier is 1 when backoff is off. */
  public final double exponentialBackoffMultiplier;

  public final Duration exponentialMaxWaitDuration;
  public final Jitter jitter;
  public final double randomizedWaitFactor;

  /** An empty list means the default. */
  public final List<String> retryExceptions;

  public final List<String> ignoreExceptions;
  public final StatusSet retryStatuses;

  /** A percentage of recent calls, or null for no budget. */
  public final @Nullable Double budget;

  public final boolean idempotent;

  public RetrySettings(
      int maxAttempts,
      Duration waitDuration,
      double exponentialBackoffMultiplier,
      Duration exponentialMaxWaitDuration,
      Jitter jitter,
      double randomizedWaitFactor,
      List<String> retryExceptions,
      List<String> ignoreExceptions,
      StatusSet retryStatuses,
      @Nullable Double budget,
      boolean idempotent) {
    this.maxAttempts = maxAttempts;
    this.waitDuration = waitDuration;
    this.exponentialBackoffMultiplier = exponentialBackoffMultiplier;
    this.exponentialMaxWaitDuration = exponentialMaxWaitDuration;
    this.jitter = jitter;
    this.randomizedWaitFactor = randomizedWaitFactor;
    this.retryExceptions = Collections.unmodifiableList(new ArrayList<>(retryExceptions));
    this.ignoreExceptions = Collections.unmodifiableList(new ArrayList<>(ignoreExceptions));
    this.retryStatuses = retryStatuses;
    this.budget = budget;
    this.idempotent = idempotent;
  }

  /** How waits are spread. */
  public enum Jitter {
    FULL,
    EQUAL,
    DECORRELATED,
    NONE,
    RANDOMIZED
  }
}
