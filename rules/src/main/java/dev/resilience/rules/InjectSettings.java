package dev.resilience.rules;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code inject} section. */
public final class InjectSettings {
  /** A percentage of calls. */
  public final double rate;

  public final @Nullable Duration delay;

  /** An HTTP status, or the number of a gRPC code. */
  public final @Nullable Integer status;

  public final @Nullable String exception;

  public InjectSettings(
      double rate, @Nullable Duration delay, @Nullable Integer status, @Nullable String exception) {
    this.rate = rate;
    this.delay = delay;
    this.status = status;
    this.exception = exception;
  }
}
