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

  private final @Nullable Hold hold;

  /** The attempts that count this transaction as unfinished. The monitor guards it. */
  private final List<AttemptRecord> countedIn = new ArrayList<>();

  private boolean ended;

  FollowedTransaction(@Nullable AttemptRecord begunIn, @Nullable Hold hold) {
    this.begunIn = begunIn;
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
    for (AttemptRecord attempt = FrameStack.current().applicationAttempt();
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

  @Override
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
