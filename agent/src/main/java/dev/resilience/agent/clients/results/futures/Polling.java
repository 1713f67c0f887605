package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.runtime.Environment;
import java.lang.ref.WeakReference;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Asks the futures that tell nobody of their end, on one worker, for as long as there are any. */
public final class Polling {
  private static final long INTERVAL_NANOS = 10_000_000;

  /** The pause is this many times as long as the last round, if that is longer. */
  private static final int PAUSE_FACTOR = 20;

  /**
   * Older futures are followed only while a caller or a timeout holds them, since some never end.
   */
  private static final long MOST_HELD =
      Math.min(100_000, Runtime.getRuntime().maxMemory() / (64 << 10));

  private static final int MOST_CHECKED_BY_A_CALLER = 128;

  /** The newest comes first. */
  private static final Deque<Entry> PENDING = new ConcurrentLinkedDeque<>();

  private static final AtomicBoolean SCHEDULED = new AtomicBoolean();

  private Polling() {}

  private static final class Entry extends WeakReference<PolledFuture> {
    @SuppressWarnings("UnusedVariable") // It keeps the future from being collected.
    @Nullable PolledFuture held;

    Entry(PolledFuture future) {
      super(future);
      held = future;
    }
  }

  static PolledFuture follow(PolledFuture future) {
    if (!future.check()) {
      PENDING.addFirst(new Entry(future));
      schedule(future.environment, INTERVAL_NANOS);
    }
    return future;
  }

  /**
   * Is called before a new call is let in. Its caller may have seen earlier futures end, so their
   * permits must be free and their failures counted.
   */
  public static void checkNewest() {
    Iterator<Entry> entries = PENDING.iterator();
    for (int i = 0; i < MOST_CHECKED_BY_A_CALLER && entries.hasNext(); i++) {
      PolledFuture future = entries.next().get();
      if (future == null || (future.mayBeCheckedHere() && future.check())) {
        entries.remove();
      }
    }
  }

  private static void schedule(Environment environment, long nanos) {
    if (SCHEDULED.compareAndSet(false, true)) {
      try {
        Future<?> unused =
            environment.schedule(
                nanos,
                () -> environment.tasks.group("polling").execute(() -> checkAll(environment)));
      } catch (RuntimeException | Error notScheduled) {
        SCHEDULED.set(false);
        throw notScheduled;
      }
    }
  }

  private static void checkAll(Environment environment) {
    long began = environment.now();
    try {
      int kept = 0;
      for (Iterator<Entry> entries = PENDING.iterator(); entries.hasNext(); ) {
        Entry entry = entries.next();
        PolledFuture future = entry.get();
        if (future == null || future.check()) {
          entries.remove();
        } else if (++kept > MOST_HELD) {
          entry.held = null;
        }
      }
    } finally {
      SCHEDULED.set(false);
      if (!PENDING.isEmpty()) {
        long pause = Math.min(PAUSE_FACTOR * (environment.now() - began), 100 * INTERVAL_NANOS);
        schedule(environment, Math.max(INTERVAL_NANOS, pause));
      }
    }
  }
}
