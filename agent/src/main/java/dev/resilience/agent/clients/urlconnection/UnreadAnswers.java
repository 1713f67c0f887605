package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.spi.GuardView;
import java.lang.ref.WeakReference;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * The calls whose streamed body is complete, and whose application has not asked for the answer. It
 * may never ask, so a call that finds the bulkhead full takes the permit of one of these. Each
 * leaves after a second at the latest.
 */
final class UnreadAnswers {
  /** An application that wants the answer asks for it within this time. */
  private static final long PATIENCE_NANOS = 50_000_000;

  private static final long LOOK_EVERY_NANOS = 1_000_000;
  private static final Map<Progress, Unread> ALL = new ConcurrentHashMap<>();

  private static final class Unread {
    final Progress progress;
    final GuardView guard;
    final long since;
    final WeakReference<Thread> sender = new WeakReference<>(Thread.currentThread());

    Unread(Progress progress, GuardView guard, long since) {
      this.progress = progress;
      this.guard = guard;
      this.since = since;
    }
  }

  private UnreadAnswers() {}

  static void add(Progress progress, GuardView guard, long since) {
    ALL.put(progress, new Unread(progress, guard, since));
  }

  static void remove(Progress progress) {
    ALL.remove(progress);
  }

  /** Frees a permit for a new call, if all are taken and an unread answer holds one. */
  static void makeRoom(GuardView guard) {
    if (ALL.isEmpty()) {
      return;
    }
    long began = guard.environment().now();
    while (guard.limits().isBulkheadFull()) {
      Unread oldest =
          ALL.values().stream()
              .filter(unread -> unread.guard == guard && unread.since <= began)
              .min(Comparator.comparingLong(unread -> unread.since))
              .orElse(null);
      if (oldest == null || Thread.currentThread().isInterrupted()) {
        return;
      }
      if (oldest.sender.get() == Thread.currentThread()
          || guard.environment().now() - oldest.since >= PATIENCE_NANOS) {
        oldest.progress.release();
        ALL.remove(oldest.progress);
      } else {
        LockSupport.parkNanos(LOOK_EVERY_NANOS);
      }
    }
  }
}
