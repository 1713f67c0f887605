package dev.resilience.agent.guard.drive;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One transaction of a database or a broker, from its first work to its end. A client makes it and
 * reports what is done in it. An attempt that changes or harms a transaction which it does not both
 * begin and end gets no retry and no fallback, so that its caller sees the failure and rolls back.
 */
public final class Transaction {
  /** The innermost attempt that was running when the transaction began. */
  private final @Nullable AttemptRecord begunIn;

  private final @Nullable Hold hold;

  /** The attempts that count this transaction as unfinished. The monitor guards it. */
  private final List<AttemptRecord> countedIn = new ArrayList<>();

  private boolean ended;

  private Transaction(CallStack stack, @Nullable Hold hold) {
    this.begunIn = stack.applicationAttempt();
    this.hold = hold;
  }

  /** Begins a transaction that the current thread holds until it ends. */
  public static Transaction begin() {
    CallStack stack = CallStack.current();
    return new Transaction(stack, new Hold(stack));
  }

  /** Begins a transaction in which its thread may wait, such as that of a message consumer. */
  public static Transaction beginWithoutHold() {
    return new Transaction(CallStack.current(), null);
  }

  /** Reports a failure or a mark for rollback in a transaction that the agent has not followed. */
  public static void failAround() {
    for (AttemptRecord attempt = CallStack.current().applicationAttempt();
        attempt != null;
        attempt = attempt.outer) {
      attempt.touchedOuterTransaction = true;
    }
  }

  /** Is called before the current thread runs a statement that may change data. */
  public void changed() {
    touch(true);
  }

  /** Is called when a statement has failed or was stopped, or a rollback has become certain. */
  public void failed() {
    touch(false);
  }

  private void touch(boolean changes) {
    for (AttemptRecord attempt = CallStack.current().applicationAttempt();
        attempt != null;
        attempt = attempt.outer) {
      if (changes) {
        attempt.changedData = true;
      }
      if (begunIn != null && begunIn.isWithin(attempt)) {
        countIn(attempt);
      } else {
        attempt.touchedOuterTransaction = true;
      }
    }
  }

  private synchronized void countIn(AttemptRecord attempt) {
    if (!ended && !countedIn.contains(attempt)) {
      countedIn.add(attempt);
      attempt.unfinishedTransactions.incrementAndGet();
    }
  }

  /** Is called after the commit or rollback, on any thread. Only the first call counts. */
  public synchronized void end() {
    ended = true;
    for (int i = 0; i < countedIn.size(); i++) {
      countedIn.get(i).unfinishedTransactions.decrementAndGet();
    }
    countedIn.clear();
    if (hold != null) {
      hold.release();
    }
  }
}
