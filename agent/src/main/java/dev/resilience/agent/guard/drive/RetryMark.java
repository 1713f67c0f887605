package dev.resilience.agent.guard.drive;

import org.jspecify.annotations.Nullable;

/** Tells an attempt that a call inside it has used up its retries, perhaps on another thread. */
final class RetryMark {
  private final @Nullable RetryMark outer;
  private volatile boolean spent;

  RetryMark(@Nullable RetryMark outer) {
    this.outer = outer;
  }

  void spend() {
    for (RetryMark mark = this; mark != null; mark = mark.outer) {
      mark.spent = true;
    }
  }

  static boolean isSpent(@Nullable RetryMark mark) {
    return mark != null && mark.spent;
  }
}
