package dev.resilience.agent.guard.deadline;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Stoppable;
import org.jspecify.annotations.Nullable;

/**
 * The stopping of one attempt that has passed its deadline: by the client's own abort, else by
 * closing the socket that the thread is blocked on, else by interrupting it if it waits. A thread
 * that runs is left to run. The watchdog calls {@link #press} under its claim.
 */
public final class Stop {
  /** How often a thread that cannot be stopped just now is looked at. */
  public static final long RETRY_NANOS = 20_000_000;

  /** What catch and finally blocks get before the thread is stopped again. */
  private static final long RESPITE_NANOS = 1_000_000_000;

  private final Thread thread;
  private final SocketSlot socket;
  private final Stoppable work;
  private @Nullable Abort abort;
  private boolean abortTried;
  private boolean disturbed;
  private long nextRetryNanos = RETRY_NANOS;
  private volatile @Nullable Object hungAddress;

  public Stop(Thread thread, SocketSlot socket, Stoppable work) {
    this.thread = thread;
    this.socket = socket;
    this.work = work;
  }

  /** Does the next thing that may stop the work, and returns when to try again. */
  public long press(Environment environment, long now) {
    if (!abortTried) {
      abortTried = true;
      abort = Abort.start(environment, work);
      if (abort != null) {
        disturbed = true;
        return now + Math.max(RETRY_NANOS, work.abortGraceNanos());
      }
    }
    if (abort != null) {
      abort.cutShort();
    }
    if (work.mayCloseSocket() && socket.close(blocked -> hungAddress = blocked.address())) {
      disturbed = true;
      // A client may wait for its abort, which may be about to open another socket.
      return now + (abort != null && abort.isRunning() ? RETRY_NANOS : RESPITE_NANOS);
    }
    if (work.mayInterrupt() && Waiting.isInterruptible(thread)) {
      disturbed = true;
      Interrupts.send(thread);
      return now + RESPITE_NANOS;
    }
    // Each look may take a stack trace, so work that cannot be stopped is asked ever less often.
    nextRetryNanos = Math.min(RESPITE_NANOS / 4, nextRetryNanos + nextRetryNanos / 8);
    return now + nextRetryNanos;
  }

  /** The peer whose socket was closed, if one was. */
  public @Nullable Object hungAddress() {
    return hungAddress;
  }

  /**
   * Is called by the thread as it leaves the work, once the watch is disarmed. Returns whether the
   * work was disturbed, and leaves nothing behind that could hit what comes next.
   */
  public boolean finish() {
    Interrupts.takeBack();
    if (abort != null) {
      abort.await(work.abortGraceNanos());
    }
    return disturbed;
  }
}
