package dev.resilience.agent.policy.retry;

import dev.resilience.agent.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;

/**
 * Keeps the retries of the last 10 s within a share of the calls in that time, with 10 always
 * allowed. Calls are not reported to it: it samples their running count. Calls from before the
 * oldest sample of those 10 s are left out, so it errs towards fewer retries.
 */
public final class RetryBudget {
  private static final long SPAN = 10_000_000_000L;
  private static final long SAMPLE_INTERVAL = SPAN / 20;
  private static final int ALWAYS_ALLOWED = 10;

  private final Clock clock;
  private final LongSupplier totalCalls;

  /** Oldest first, at most 21. Guarded by this object's monitor. */
  private final Deque<Sample> samples = new ArrayDeque<>();

  /** The count of calls at one moment, and the retries from then until the next sample. */
  private static final class Sample {
    final long takenAt;
    final long calls;
    long retries;
    long lastUsedAt;

    Sample(long takenAt, long calls) {
      this.takenAt = takenAt;
      this.calls = calls;
      this.lastUsedAt = takenAt;
    }
  }

  /** Takes the first sample at once, so {@code totalCalls} must be ready. */
  public RetryBudget(Clock clock, LongSupplier totalCalls) {
    this.clock = clock;
    this.totalCalls = totalCalls;
    samples.add(new Sample(clock.nanoTime(), totalCalls.getAsLong()));
  }

  /** Call about once a second. */
  public synchronized void tick() {
    sample(clock.nanoTime(), totalCalls.getAsLong());
  }

  /** Takes one retry from a budget of {@code percent}, from 0 to 100, if there is one left. */
  public synchronized boolean tryRetry(double percent) {
    long now = clock.nanoTime();
    long total = totalCalls.getAsLong();
    sample(now, total);
    long calls = 0;
    long retries = 0;
    for (Sample sample : samples) {
      retries += sample.retries;
      if (now - sample.takenAt <= SPAN) {
        calls = Math.max(calls, total - sample.calls);
      }
    }
    if (retries >= ALWAYS_ALLOWED && (retries + 1) * 100.0 > percent * calls) {
      return false;
    }
    Sample newest = samples.getLast();
    newest.retries++;
    newest.lastUsedAt = now;
    return true;
  }

  private void sample(long now, long total) {
    Sample newest = samples.getLast();
    if (now - newest.takenAt >= SAMPLE_INTERVAL) {
      samples.add(new Sample(now, total));
      if (newest.calls == total && newest.retries == 0) {
        // No call or retry has come since that sample, so the new one can stand for it.
        samples.removeLastOccurrence(newest);
      }
    }
    while (now - samples.getFirst().lastUsedAt >= SPAN) {
      samples.removeFirst();
    }
  }
}
