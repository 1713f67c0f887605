package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.runtime.CallingThread;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.PatientCaller.Trouble;
import dev.resilience.rules.BreakerSettings;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's wait between two messages. After a message whose call failed or could not wait,
 * the consumer takes no other until that call's guard would let one in. One thread at a time waits
 * here, while the consumer's async calls may report from others.
 */
public final class ConsumerPause {
  /** How often a waiting consumer asks again. */
  private static final long STEP_NANOS = 50_000_000;

  public final Environment environment;

  /** Names the kind of consumer in the log, as in "JMS consumer". */
  private final String kind;

  private final Set<GuardView> awaitedGuards = new CopyOnWriteArraySet<>();
  private volatile boolean callCouldNotWait;
  private volatile long lastWaitedAt = Long.MIN_VALUE;
  private volatile long configuredWaitNanos = Environment.NEVER;

  /** The guard among whose waiters the consumer is listed. */
  private @Nullable GuardView listedAt;

  public ConsumerPause(Environment environment, String kind) {
    this.environment = environment;
    this.kind = kind;
  }

  /** Notes a call's trouble. A call that waits on another thread holds its consumer back too. */
  void met(Trouble trouble, GuardView guard) {
    if (trouble == Trouble.COULD_NOT_WAIT) {
      callCouldNotWait = true;
    } else if (trouble != Trouble.ATTEMPT_FAILED) {
      noteWaitFor(guard);
    }
    if (trouble != Trouble.WAITS_FOR_PERMIT && guard.waitingList().limitNanos() > 0) {
      awaitedGuards.add(guard);
    }
  }

  /** Notes that the consumer is waiting now, with or without a message in hand. */
  private void noteWaitFor(GuardView guard) {
    lastWaitedAt = environment.now();
    BreakerSettings breaker = guard.rule().circuitBreaker;
    configuredWaitNanos = Environment.nanos(breaker == null ? null : breaker.waitWhileOpen);
  }

  /** Whether the last message gave a reason to wait. A healthy consumer asks nothing else. */
  public boolean mayBeNeeded() {
    return !awaitedGuards.isEmpty();
  }

  /** Whether a call could not wait with its message in hand, so that the next one will not. */
  public boolean callsCannotWait() {
    return callCouldNotWait && mayBeNeeded();
  }

  /** Whether the consumer has waited after this time. */
  public boolean hasWaitedSince(long time) {
    return lastWaitedAt >= time;
  }

  /** The {@code waitWhileOpen} of the rule that was last waited for, if that is a duration. */
  public long configuredWaitNanos() {
    return configuredWaitNanos;
  }

  /**
   * Returns whether the next message may be taken. If not, the consumer is listed as waiting until
   * it asks with success, or calls {@link #stopWaiting}.
   */
  public boolean tryResume() {
    for (GuardView guard : awaitedGuards) {
      String who = nameOn(Thread.currentThread()) + ", between messages,";
      if (guard.waitingList().mustWait(this, who, callCouldNotWait)) {
        if (listedAt != guard) {
          stopWaiting();
          listedAt = guard;
        }
        noteWaitFor(guard);
        return false;
      }
    }
    awaitedGuards.clear();
    callCouldNotWait = false;
    stopWaiting();
    return true;
  }

  String nameOn(Thread thread) {
    return kind + " on thread \"" + thread.getName() + "\"";
  }

  /** Takes the consumer off the list of waiters. The reason to wait remains. */
  public void stopWaiting() {
    if (listedAt != null) {
      listedAt.waitingList().remove(this);
    }
    listedAt = null;
  }

  /**
   * Blocks until the next message may be taken, and returns true. It returns false when the time is
   * up, the thread is interrupted or is an event loop, or {@code mustEnd} says so.
   */
  public boolean await(long nanos, BooleanSupplier mustEnd) {
    if (!mayBeNeeded() || tryResume()) {
      return true;
    }
    try {
      long end = Environment.after(environment.now(), CallingThread.isEventLoop() ? 0 : nanos);
      while (environment.now() < end
          && !Thread.currentThread().isInterrupted()
          && !mustEnd.getAsBoolean()) {
        LockSupport.parkNanos(this, Math.min(STEP_NANOS, end - environment.now()));
        if (tryResume()) {
          return true;
        }
      }
      return false;
    } finally {
      stopWaiting();
    }
  }
}
