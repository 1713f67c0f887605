package dev.resilience.rules;

import org.jspecify.annotations.Nullable;

/** A return value that counts as a failure. */
public final class FailedResult {
  /** The method to call on the result, or null to compare the result itself. */
  public final @Nullable String getter;

  /** Null, a Boolean, a BigDecimal or a String. */
  public final @Nullable Object value;

  public FailedResult(@Nullable String getter, @Nullable Object value) {
    this.getter = getter;
    this.value = value;
  }
}
