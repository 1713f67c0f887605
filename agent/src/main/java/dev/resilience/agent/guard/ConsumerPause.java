package dev.resilience.agent.guard;

import dev.resilience.agent.guard.Waiters.Awaited;
import dev.resilience.agent.guard.Waiters.Waiter;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.rules.Rule;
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
  public final Environment environment;

  /** Names the kind of consumer in the log, as in "JMS consumer". */
  final String kind;

  private final Set<Guard> awaitedGuards = new CopyOnWriteArraySet<>();
  private volatile boolean callCouldNotWait;
  private volatile long lastWaitedAt = Long.MIN_VALUE;
  private volatile long configuredWaitNanos = Environment.NEVER;

  /** The guard among whose waiters the consumer is listed, and its entry there. */
  private @Nullable Guard listedAt;

  private @Nullable Waiter entry;

  public ConsumerPause(Environment environment, String kind) {
    this.environment = environment;
    this.kind = kind;
  }

  /** Whether consumers wait for a guard under this rule before they take a message. */
  private static boolean appliesUnder(Rule rule) {
    return AdmissionWait.isEnforced(rule)
        && rule.fallback.isEmpty()
        && AdmissionWait.limitNanos(rule, true) > 0;
  }

  void awaitBeforeNextMessage(Guard guard) {
    if (appliesUnder(guard.plan().rule)) {
      awaitedGuards.add(guard);
    }
  }

  void callCouldNotWait(Guard guard) {
    callCouldNotWait = true;
    awaitBeforeNextMessage(guard);
  }

  /** Notes that the consumer is waiting now, with or without a message in hand. */
  void isWaitingFor(Guard guard) {
    lastWaitedAt = environment.now();
    configuredWaitNanos = AdmissionWait.limitNanos(guard.plan().rule, true);
  }

  /** Whether the last message gave a reason to wait. A healthy consumer asks nothing else. */
  public boolean mayBeNeeded() {
    return !awaitedGuards.isEmpty();
  }

  /** Whether a call could not wait with its message in hand, so that the next one will not. */
  public boolean isTheOnlyPlaceToWait() {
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
    for (Guard guard : awaitedGuards) {
      Awaited awaited = awaitedAt(guard);
      if (awaited != null) {
        list(guard, awaited);
        return false;
      }
    }
    awaitedGuards.clear();
    callCouldNotWait = false;
    stopWaiting();
    return true;
  }

  private @Nullable Awaited awaitedAt(Guard guard) {
    Plan plan = guard.plan();
    if (guard.isRetired() || !appliesUnder(plan.rule)) {
      return null;
    }
    CircuitBreaker breaker = plan.breaker;
    if (plan.rule.mode == Rule.Mode.FORCED_OPEN
        || (breaker != null && breaker.state() != State.CLOSED && !takeProbe(guard, breaker))) {
      return Awaited.CIRCUIT;
    }
    return callCouldNotWait && plan.limiter != null && plan.limiter.nanosUntilPermit() > 0
        ? Awaited.RATE_LIMIT
        : null;
  }

  private boolean takeProbe(Guard guard, CircuitBreaker breaker) {
    return guard.recovery.healthCheck(guard.plan()) == null
        && breaker.nanosUntilProbe() == 0
        && guard.waiters.takeTurn(this, environment.now());
  }

  private void list(Guard guard, Awaited awaited) {
    if (entry == null || listedAt != guard) {
      stopWaiting();
      entry = new Waiter(nameOn(Thread.currentThread()) + ", between messages,", true, now());
      listedAt = guard;
    }
    guard.waiters.add(guard, entry, awaited);
    isWaitingFor(guard);
  }

  String nameOn(Thread thread) {
    return kind + " on thread \"" + thread.getName() + "\"";
  }

  private long now() {
    return environment.now();
  }

  /** Takes the consumer off the list of waiters. The reason to wait remains. */
  public void stopWaiting() {
    if (listedAt != null && entry != null) {
      listedAt.waiters.remove(entry);
    }
    listedAt = null;
    entry = null;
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
      long end = CallingThread.isEventLoop() ? now() : Environment.after(now(), nanos);
      while (now() < end && !Thread.currentThread().isInterrupted() && !mustEnd.getAsBoolean()) {
        LockSupport.parkNanos(this, Math.min(AdmissionWait.STEP_NANOS, end - now()));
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
