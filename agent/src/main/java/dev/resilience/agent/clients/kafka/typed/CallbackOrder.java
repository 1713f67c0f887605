package dev.resilience.agent.clients.kafka.typed;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A producer runs its callbacks one at a time, and a partition's in order. This class keeps that
 * promise under {@code rejectBuffered}, where the agent's threads tell callbacks of timeouts.
 */
final class CallbackOrder {
  private static final long LONGEST_WAIT_MILLIS = 1_000;

  private final ReentrantLock running = new ReentrantLock();

  /** The buffered sends of each topic that may yet time out. This object's monitor guards them. */
  private final Map<String, Set<Send>> pending = new HashMap<>();

  /** Whether a callback on the agent's thread may be waiting for the producer's, as close does. */
  private volatile boolean isHeldUp;

  synchronized void add(Send send) {
    if (!send.hasRunCallback()) {
      pending.computeIfAbsent(send.topic, topic -> new LinkedHashSet<>()).add(send);
    }
  }

  synchronized void remove(Send send) {
    Set<Send> sends = pending.get(send.topic);
    if (sends != null && sends.remove(send) && sends.isEmpty()) {
      pending.remove(send.topic);
    }
  }

  /** Timers fire in any order, so this first times out the sends that have waited even longer. */
  void timeOutUpTo(Send overdue, Exception timeout) {
    running.lock();
    try {
      isHeldUp = false;
      for (Send earlier = firstBefore(overdue); earlier != null; earlier = firstBefore(overdue)) {
        remove(earlier);
        earlier.timeOut(timeout);
      }
      remove(overdue);
      overdue.timeOut(timeout);
    } finally {
      running.unlock();
    }
  }

  private synchronized @Nullable Send firstBefore(Send send) {
    Set<Send> sends = pending.get(send.topic);
    Send first = sends != null && sends.contains(send) ? sends.iterator().next() : send;
    return first == send ? null : first;
  }

  /** Runs a callback on the producer's own thread, after any that the agent is running. */
  void runInTurn(Runnable callback) {
    boolean hasTurn = running.tryLock() || awaitTurn();
    try {
      callback.run();
    } finally {
      if (hasTurn) {
        running.unlock();
      }
    }
  }

  private boolean awaitTurn() {
    try {
      isHeldUp = isHeldUp || !running.tryLock(LONGEST_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return running.isHeldByCurrentThread();
  }
}
