package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.rules.BreakerSettings;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The recent outcomes of a closed breaker.
 *
 * <p>Each outcome takes the next position from one counter, and the window is the positions after
 * {@link #start}. A success does nothing else; only bad outcomes are stored, under this object's
 * monitor. A success cannot raise a rate, so it needs judging only when it completes the minimum
 * number of calls, or is the first outcome since time or a reload changed the window. That one
 * position is known beforehand: {@link #due}.
 */
abstract class Window {
  static final long NEVER = Long.MAX_VALUE;
  private static final AtomicLongFieldUpdater<Window> NEWEST =
      AtomicLongFieldUpdater.newUpdater(Window.class, "newest");

  /** The position of the newest outcome. */
  volatile long newest;

  /** A success at or past this position takes the monitor. Usually equal to {@link #due}. */
  private volatile long alarm;

  // All below is guarded by the monitor.
  BreakerSettings settings;
  private final BadOutcomes bad = new BadOutcomes();
  long start;
  private long due;
  @Nullable Stretch first;
  @Nullable Stretch last;

  /** Kept for good, since the thread that finds a breach need not be the one that caused it. */
  private @Nullable Tally breach;

  /** Outcomes that leave the window together. */
  static final class Stretch extends BadOutcomes {
    /** The position or the time at which the stretch ends. */
    final long end;

    /** The position just before it. */
    final long after;

    @Nullable Stretch next;

    Stretch(long after, long end) {
      this.after = after;
      this.end = end;
    }
  }

  Window(BreakerSettings settings) {
    this.settings = settings;
    this.due = minimum(settings);
    this.alarm = due;
  }

  static Window of(BreakerSettings settings, Clock clock) {
    return isTimed(settings) ? new TimeWindow(settings, clock) : new CountWindow(settings);
  }

  static boolean isTimed(BreakerSettings settings) {
    return settings.slidingWindowType == BreakerSettings.WindowType.TIME_BASED;
  }

  private static long minimum(BreakerSettings settings) {
    return isTimed(settings)
        ? settings.minimumNumberOfCalls
        : Math.min(settings.minimumNumberOfCalls, settings.slidingWindowSize);
  }

  /** Returns the tally that reached a threshold, if one has. */
  abstract @Nullable Tally addSuccess();

  /** Returns the tally that reached a threshold, if one has. */
  abstract @Nullable Tally addBad(boolean failed, boolean slow);

  /** Drops what has left the window, and returns the position of the newest outcome. */
  abstract long refresh();

  /** Takes new settings of the same window type, and keeps the outcomes that still fit. */
  abstract void configure(BreakerSettings newSettings);

  /** Drops what the outcome at this position pushes out. The monitor is held. */
  abstract void slideTo(long position);

  final synchronized Tally tally() {
    return tallyAt(refresh());
  }

  final @Nullable Tally countSuccess() {
    return NEWEST.incrementAndGet(this) < alarm ? null : answerAlarm();
  }

  private synchronized @Nullable Tally answerAlarm() {
    catchUp(newest);
    return breach;
  }

  // The methods below need the monitor.

  /** Takes the position for a bad outcome, once all before it have been judged. */
  final long nextPosition() {
    long position = NEWEST.incrementAndGet(this);
    catchUp(position - 1);
    return position;
  }

  final @Nullable Tally countBad(long position, Stretch stretch, boolean failed, boolean slow) {
    stretch.add(failed, slow);
    bad.add(failed, slow);
    judge(position);
    return breach;
  }

  /** Judges the success that was due, in case its own thread has not got here yet. */
  final void catchUp(long position) {
    if (position >= due) {
      judge(due);
    }
  }

  /**
   * Returns the newest position, and sends every later success to the monitor, so that none slips
   * by unjudged before {@link #endChange}.
   */
  final long beginChange() {
    long position;
    do {
      alarm = 0;
      position = newest;
      catchUp(position);
    } while (alarm != 0);
    return position;
  }

  final void endChange(long position) {
    setDue(Math.max(start + minimum(settings), position + 1));
  }

  final void startAfter(long position) {
    start = Math.max(start, position);
  }

  final Stretch append(long after, long end) {
    Stretch stretch = new Stretch(after, end);
    if (last == null) {
      first = stretch;
    } else {
      last.next = stretch;
    }
    last = stretch;
    return stretch;
  }

  /** Drops the stretches that end at or before this position or time. */
  final void dropUpTo(long end) {
    while (first != null && first.end - end <= 0) {
      bad.subtract(first);
      first = first.next;
    }
    if (first == null) {
      last = null;
    }
  }

  private void judge(long position) {
    slideTo(position);
    Tally tally = tallyAt(position);
    if (breach == null && tally.isBreach()) {
      breach = tally;
    }
    setDue(position >= due ? NEVER : due);
  }

  private void setDue(long position) {
    due = position;
    alarm = breach == null ? position : 0;
  }

  private Tally tallyAt(long position) {
    return new Tally(position - start, bad, minimum(settings), settings);
  }
}
