package dev.resilience.rules;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code hedge} section. */
public final class HedgeSettings {
  /** Null means the guard's own 95th percentile. */
  public final @Nullable Duration delay;

  public final int maxAttempts;

  /** Whether this section, or the rule's retry, says so. */
  public final boolean idempotent;

  public HedgeSettings(@Nullable Duration delay, int maxAttempts, boolean idempotent) {
    this.delay = delay;
    this.maxAttempts = maxAttempts;
    this.idempotent = idempotent;
  }
}
