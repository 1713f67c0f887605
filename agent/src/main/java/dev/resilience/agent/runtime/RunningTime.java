package dev.resilience.agent.runtime;

import java.util.concurrent.Future;

/**
 * A clock that leaves out the time in which the whole JVM stood still, as in a long collection or a
 * paused container, so that no such pause counts against a dependency.
 *
 * <p>While any deadline is pending, a timer beats. The clock cannot run far past the last beat, and
 * a beat that comes late takes the excess off. So the time never jumps, forward or back, whichever
 * thread is the first to run again.
 */
final class RunningTime {
  private static final long BEAT_NANOS = 40_000_000;

  /** How far the clock runs past a beat. This much of a pause still counts. */
  private static final long LEAD_NANOS = 2 * BEAT_NANOS;

  /** Beating goes on for this much longer than asked, so that most requests change nothing. */
  private static final long SLACK_NANOS = 200_000_000;

  private final Clock clock;
  private final Scheduler timers;
  private final Runnable beat =
      new Runnable() {
        @Override
        public void run() {
          beat();
        }
      };

  /** These three change under the monitor. The ceiling is NEVER while no timer beats. */
  private volatile long origin;

  private volatile long ceiling = Environment.NEVER;
  private volatile long beatsUntil;

  RunningTime(Clock clock, Scheduler timers) {
    this.clock = clock;
    this.timers = timers;
    origin = clock.nanoTime();
  }

  long now() {
    // In this order, a pause between two of the reads gives an earlier time, never a wrong one.
    long latest = ceiling;
    long zero = origin;
    return Math.min(latest, clock.nanoTime() - zero);
  }

  void leaveOutPausesUntil(long time) {
    if (time > beatsUntil || ceiling == Environment.NEVER) {
      synchronized (this) {
        beatsUntil = Math.max(beatsUntil, time + SLACK_NANOS);
        if (ceiling == Environment.NEVER) {
          scheduleBeat(now());
        }
      }
    }
  }

  private synchronized void beat() {
    long now = now();
    if (now == ceiling) {
      origin = clock.nanoTime() - now;
    }
    long next = Environment.NEVER; // If no timer can be set, the clock has to run freely.
    try {
      if (now < beatsUntil) {
        scheduleBeat(now);
        next = ceiling;
      }
    } finally {
      // Lifting the ceiling any earlier would let another thread read a time that is taken back.
      ceiling = next;
    }
  }

  private void scheduleBeat(long now) {
    Future<?> unused = timers.schedule(BEAT_NANOS, beat);
    ceiling = now + LEAD_NANOS;
  }
}
