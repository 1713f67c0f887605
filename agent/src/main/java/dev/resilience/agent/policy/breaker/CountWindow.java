package dev.resilience.agent.policy.breaker;

import dev.resilience.rules.BreakerSettings;
import org.jspecify.annotations.Nullable;

/** The last so many outcomes. It stores a stretch for each bad one, and never reads the clock. */
final class CountWindow extends Window {
  /** From this position the window is full of successes, and one more changes nothing. */
  private volatile long cleanFrom;

  CountWindow(BreakerSettings settings) {
    super(settings);
    cleanFrom = settings.slidingWindowSize;
  }

  @Override
  @Nullable Tally addSuccess() {
    // In this order: a later position against an earlier cleanFrom could overlook a failure.
    long position = newest;
    return position >= cleanFrom ? null : countSuccess();
  }

  @Override
  synchronized @Nullable Tally addBad(boolean failed, boolean slow) {
    cleanFrom = NEVER;
    long position = nextPosition();
    cleanFrom = position + settings.slidingWindowSize;
    return countBad(position, append(position - 1, position), failed, slow);
  }

  @Override
  synchronized long refresh() {
    long position = newest;
    catchUp(position);
    slideTo(position);
    return position;
  }

  @Override
  synchronized void configure(BreakerSettings newSettings) {
    cleanFrom = NEVER;
    long position = beginChange();
    slideTo(position);
    settings = newSettings;
    slideTo(position);
    endChange(position);
    cleanFrom = (last == null ? start : last.end) + settings.slidingWindowSize;
  }

  @Override
  void slideTo(long position) {
    startAfter(position - settings.slidingWindowSize);
    dropUpTo(start);
  }
}
