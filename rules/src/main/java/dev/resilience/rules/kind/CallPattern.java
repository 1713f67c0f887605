package dev.resilience.rules.kind;

import org.jspecify.annotations.Nullable;

/** One pattern of a selector. Its {@code toString} gives the text that the log may show. */
public interface CallPattern {
  /** Returns true only if this matches every call that the other pattern does. */
  boolean covers(CallPattern other);

  /** Returns false only if no matching call can have the target with this label. */
  boolean mayReach(String target);

  /** Returns the one host or class that every matching call has, or null if there may be more. */
  default @Nullable String exactName() {
    return null;
  }

  /** Returns the length as written, which bounds the cost of {@link #covers}. */
  default int length() {
    return toString().length();
  }

  /** Returns a warning if the pattern is valid but probably not what the user means. */
  default @Nullable String warning() {
    return null;
  }
}
