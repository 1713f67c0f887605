package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.rules.BreakerSettings;
import org.jspecify.annotations.Nullable;

/**
 * The outcomes of the current second and the whole seconds before it. It stores a stretch for each
 * second that had a call, so the first call of a second takes the monitor.
 */
final class TimeWindow extends Window {
  private static final long SECOND = 1_000_000_000L;

  private final Clock clock;

  /** When the newest stretch ends. */
  private volatile long secondEnd;

  TimeWindow(BreakerSettings settings, Clock clock) {
    super(settings);
    this.clock = clock;
    this.secondEnd = clock.nanoTime();
  }

  @Override
  @Nullable Tally addSuccess() {
    if (clock.nanoTime() - secondEnd >= 0) {
      currentSecond();
    }
    return countSuccess();
  }

  @Override
  synchronized @Nullable Tally addBad(boolean failed, boolean slow) {
    Stretch second = currentSecond();
    return countBad(nextPosition(), second, failed, slow);
  }

  @Override
  synchronized long refresh() {
    long now = clock.nanoTime();
    if (first != null && first.end - horizon(now) <= 0) {
      long position = beginChange();
      expire(now, position);
      endChange(position);
    }
    return newest;
  }

  @Override
  synchronized void configure(BreakerSettings newSettings) {
    long now = clock.nanoTime();
    long position = beginChange();
    expire(now, position);
    settings = newSettings;
    expire(now, position);
    endChange(position);
  }

  /** Only time pushes outcomes out. */
  @Override
  void slideTo(long position) {}

  private synchronized Stretch currentSecond() {
    long now = clock.nanoTime();
    Stretch second = last;
    if (second == null || now - second.end >= 0) {
      long position = beginChange();
      second = append(position, endOfSecond(now));
      expire(now, position);
      endChange(position);
      secondEnd = second.end;
    }
    return second;
  }

  private void expire(long now, long position) {
    dropUpTo(horizon(now));
    startAfter(first == null ? position : first.after);
  }

  private long horizon(long now) {
    return endOfSecond(now) - settings.slidingWindowSize * SECOND;
  }

  private static long endOfSecond(long now) {
    return now - Math.floorMod(now, SECOND) + SECOND;
  }
}
