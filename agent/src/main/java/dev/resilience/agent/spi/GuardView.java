package dev.resilience.agent.spi;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.rules.Rule;
import java.util.function.LongConsumer;

/** What a client may know of, and report to, one rule's guard for one target. */
public interface GuardView {
  /** The rule as it is now. */
  Rule rule();

  Environment environment();

  /** Whether the guard has been evicted, or its rule removed. */
  boolean isRetired();

  /** Whether the guard has no circuit breaker, or one that is closed. */
  boolean isCircuitClosed();

  /** Whether its breaker has opened after this time. */
  boolean hasOpenedSince(long time);

  /** The median time of a healthy attempt, or 0 if there has been none. */
  long medianNanos();

  LimitsView limits();

  WaitingList waitingList();

  /** The rule's {@code lastGood} answers that hold none of the application's objects. */
  LastGood answers();

  /** The message of an exception from this guard. */
  String says(String what);

  /** The message of the exception for a body that has been silent for this long. */
  String saysStalled(long nanos);

  /** Counts a stall that came after its call was recorded, as a failure of its own. */
  void recordStall();

  /** Tells the breaker of a reply that came in time, after its call was recorded. */
  void recordReply();

  /** Counts a failure that is no attempt's outcome, such as one in a body that is read later. */
  void recordLateFailure(String what);

  /**
   * Notes that a caller has stopped waiting for an attempt that runs on. Like a cancel, that is a
   * failure if it shows a hang.
   */
  void recordGivenUp(long startedAt);

  /**
   * Counts a call as in flight before its attempt is measured. The result takes how long that was.
   */
  LongConsumer startUpload();

  /** Runs a task that stops or ends one of the guard's calls, and so may call the caller's code. */
  void onWorker(Runnable task);
}
