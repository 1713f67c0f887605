package dev.resilience.agent.spi;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * A thread's work that a rejection could lose, such as a message taken from a broker. That thread's
 * calls wait where others would be rejected, and are let through if they cannot wait.
 */
public abstract class PatientCaller {
  private static final ThreadLocal<@Nullable PatientCaller> CURRENT = new ThreadLocal<>();

  /** What has happened to one of the caller's calls. */
  public enum Trouble {
    ATTEMPT_FAILED,
    WAITS_FOR_CIRCUIT,
    WAITS_FOR_PERMIT,
    COULD_NOT_WAIT
  }

  /** What may be finished before the thread gets an interrupt that came during a wait. */
  public enum BeforeInterrupt {
    /** The work is handed back instead. */
    NOTHING,
    /** Nothing marks the end of the work, so a later interrupt could hit the thread's next task. */
    THE_CALL,
    /** The work ends as its caller is {@linkplain #replace replaced}. */
    THE_WORK
  }

  private volatile @Nullable PostponedInterrupt postponed;

  public static @Nullable PatientCaller current() {
    return CURRENT.get();
  }

  /** Makes this the current thread's caller, and returns the one that it had. */
  public static @Nullable PatientCaller replace(@Nullable PatientCaller caller) {
    PatientCaller previous = CURRENT.get();
    CURRENT.set(caller);
    if (previous != null && previous != caller) {
      previous.restoreInterrupt();
    }
    return previous;
  }

  public BeforeInterrupt finishesBeforeInterrupt() {
    return BeforeInterrupt.NOTHING;
  }

  /**
   * Takes an interrupt off the current thread until {@link #restoreInterrupt}, or for a few seconds
   * at most, and returns whether it did. A second interrupt is left alone.
   */
  public final boolean postponeInterrupt(Environment environment) {
    if (postponed != null || !Thread.currentThread().isInterrupted()) {
      return false;
    }
    postponed = new PostponedInterrupt(environment);
    return Thread.interrupted(); // This comes last, so that a full heap cannot lose the interrupt.
  }

  public final boolean hasPostponedInterrupt() {
    return postponed != null;
  }

  /** Does nothing on another thread, which has only worked for this caller for a while. */
  public final void restoreInterrupt() {
    PostponedInterrupt interrupt = postponed;
    if (interrupt != null && interrupt.thread == Thread.currentThread()) {
      postponed = null;
      interrupt.end();
    }
  }

  /** Names the caller in the log. */
  public abstract String nameOn(Thread thread);

  /**
   * Is told of a call's trouble, on any thread, so that the caller can wait before its next work.
   */
  public abstract void met(Trouble trouble, GuardView guard);

  /** Whether the current thread still does this work. Nothing may have marked its end. */
  public boolean isStillHandled() {
    return true;
  }

  /** Whether the caller is not being stopped, and its work leaves it time to wait. */
  public abstract boolean mayBeKept();

  /** Whether the transaction around the work, if there is one, leaves time to wait. */
  public abstract boolean transactionAllowsWait();

  /** Is called during each wait, for work whose deadline can be pushed back. */
  public void extendDeadline() {}

  /**
   * Is called when a wait ends early. Returns whether the work is now sure to come again, whatever
   * the application makes of a rejection.
   */
  public abstract boolean handBack(GuardView guard);

  /** Whether the work that is being done now was handed back during a wait for this guard. */
  public abstract boolean wasHandedBackAt(GuardView guard);

  /** Returns a value that is equal for each delivery of the present work, or null if unknown. */
  public abstract @Nullable Object workId();

  /** How long the rule lets a call wait for admission, with or without a patient caller. */
  public static long waitLimitNanos(Rule rule, boolean isPatient) {
    BreakerSettings breaker = rule.circuitBreaker;
    if (breaker != null && breaker.waitWhileOpen != null) {
      return Environment.nanos(breaker.waitWhileOpen);
    }
    return isPatient && rule.fallback.isEmpty() ? Environment.NEVER : 0;
  }
}
