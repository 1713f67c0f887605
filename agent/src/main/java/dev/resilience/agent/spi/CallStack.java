package dev.resilience.agent.spi;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The calls that one thread is inside, and what it holds. Only that thread may use the object. */
public interface CallStack {
  /** Finds the current thread's stack. The guards implement it. */
  interface Source {
    CallStack current();

    /** Does not end lost calls first, which code inside class loading must not do. */
    CallStack asItIs();
  }

  static CallStack current() {
    return Core.STACKS.current();
  }

  /** Until the matching {@link #endOwnCalls}, nothing that this thread calls is guarded. */
  static CallStack beginOwnCalls() {
    CallStack stack = Core.STACKS.asItIs();
    stack.beginOwnCallsHere();
    return stack;
  }

  /** Does the same, for one who has the current thread's stack at hand. */
  void beginOwnCallsHere();

  void endOwnCalls();

  boolean isInOwnCall();

  /** Whether the own calls just begun are inside others. */
  boolean isInNestedOwnCall();

  /** The innermost work of a type that the thread is in the middle of. */
  <T> @Nullable T enclosing(Class<T> type);

  /** The attempt or fallback that the thread is beginning. */
  EnclosingAttempt attempt();

  /** When the work that the thread is in is to be stopped, or {@link Environment#NEVER}. */
  long deadline();

  /** Whether that time has come, so that the work may begin nothing more. */
  boolean isLate();

  /** Whether a timeout has interrupted the application's code here, or closed a socket under it. */
  boolean wasStopped();

  /** Has an unguarded async read cancelled if a timeout finds no other way to wake this thread. */
  void cancelOnTimeout(CompletionStage<?> end, Runnable cancel);

  /**
   * Enters a method that gives something back, such as {@code close}. Until the token's exit, the
   * thread's calls are neither rejected nor counted. They keep their timeouts.
   */
  ResilienceCall beginExemption();

  /** Whether the thread is inside a method that gives something back. */
  boolean isExempt();

  /** Notes that the thread holds one more lock, pooled connection or transaction. */
  Hold hold();

  boolean holdsAnything();

  /** Begins to follow a transaction. A thread that may not wait inside it also takes a hold. */
  Transaction beginTransaction(@Nullable Hold untilItsEnd);

  /** Reports a failure or a mark for rollback in a transaction that the agent has not followed. */
  void failUnknownTransaction();
}
