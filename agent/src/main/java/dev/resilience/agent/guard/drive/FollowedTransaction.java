package dev.resilience.agent.guard.drive;

import dev.resilience.agent.spi.Hold;
import dev.resilience.agent.spi.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reports what is done in a transaction to the records of the attempts that it is done in. */
final class FollowedTransaction implements Transaction {
  /** The innermost attempt that was running when the transaction began. */
  private final @Nullable AttemptRecord begunIn;

  /** The stack of the thread that began the transaction; null once it has ended. */
  private volatile @Nullable FrameStack begunOn;

  private final @Nullable Hold hold;

  /** The attempts that count this transaction as unfinished. The monitor guards it. */
  private final List<AttemptRecord> countedIn = new ArrayList<>();

  private boolean ended;

  FollowedTransaction(FrameStack stack, @Nullable Hold hold) {
    this.begunIn = stack.applicationAttempt();
    this.begunOn = stack;
    this.hold = hold;
  }

  @Override
  public void changed() {
    touch(true);
  }

  @Override
  public void failed() {
    touch(false);
  }

  private void touch(boolean changes) {
    FrameStack stack = FrameStack.current();
    touch(stack.applicationAttempt(), changes);
    FrameStack owner = begunOn;
    if (owner != null && owner != stack) {
      touchFromElsewhere(owner, changes);
    }
  }

  /**
   * A method may hand its caller's connection to another thread. This reads the method's stack
   * without a lock, since handing the work over orders the two threads, and a mark too many only
   * costs a retry.
   */
  private void touchFromElsewhere(FrameStack owner, boolean changes) {
    for (Frame frame = owner.top; frame != null; frame = frame.parent) {
      AttemptRecord record = frame.record;
      if (record != null) {
        touch(record, changes);
        return;
      }
      // An attempt in which the transaction began would have a record.
      frame.touchedElsewhere = true;
      frame.changedElsewhere |= changes;
    }
  }

  private void touch(@Nullable AttemptRecord innermost, boolean changes) {
    for (AttemptRecord attempt = innermost; attempt != null; attempt = attempt.outer) {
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

  @Override
  public synchronized void end() {
    ended = true;
    begunOn = null;
    for (int i = 0; i < countedIn.size(); i++) {
      countedIn.get(i).unfinishedTransactions.decrementAndGet();
    }
    countedIn.clear();
    if (hold != null) {
      hold.release();
    }
  }
}
