package dev.resilience.rules;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code bulkhead} section. */
public final class BulkheadSettings {
  /** With a pool, the limit is the pool's threads plus its queue. */
  public final int maxConcurrentCalls;

  public final Duration maxWaitDuration;
  public final @Nullable String shared;
  public final @Nullable ThreadPoolSettings threadPool;

  /** Whether the agent finds the limit, in place of {@link #maxConcurrentCalls}. */
  public final boolean auto;

  /** Whether the file gives {@link #maxConcurrentCalls} as a number, so that it is no default. */
  public final boolean limitIsWritten;

  public BulkheadSettings(
      int maxConcurrentCalls,
      Duration maxWaitDuration,
      @Nullable String shared,
      @Nullable ThreadPoolSettings threadPool,
      boolean auto,
      boolean limitIsWritten) {
    this.auto = auto;
    this.limitIsWritten = limitIsWritten;
    this.maxConcurrentCalls = maxConcurrentCalls;
    this.maxWaitDuration = maxWaitDuration;
    this.shared = shared;
    this.threadPool = threadPool;
  }
}
