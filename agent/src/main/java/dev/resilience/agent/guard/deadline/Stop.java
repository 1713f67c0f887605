package dev.resilience.agent.guard.deadline;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.FragileCode;
import dev.resilience.agent.spi.Stoppable;
import org.jspecify.annotations.Nullable;

/**
 * The stopping of one attempt that has passed its deadline: by the client's own abort, else by
 * closing the socket that the thread is blocked on, else by interrupting it if it waits. A thread
 * that runs is left to run, and so is one inside a static initializer. The watchdog calls {@link
 * #escalate} under its claim.
 */
public final class Stop {
  /** The attempt that is being stopped. */
  public interface Target {
    /** Is told just before the work is disturbed, so that its thread cannot see that first. */
    void beforeDisturbing(long now);

    /** Cancels the async reads that the work began, and returns whether there were any. */
    boolean cancelStartedCalls(long now);

    /** Whether the rules let its thread be interrupted. */
    boolean allowsInterrupt(long now);
  }

  /** How often a thread that cannot be stopped just now is looked at. */
  public static final long RETRY_NANOS = 20_000_000;

  /** What catch and finally blocks get before the thread is stopped again. */
  public static final long RESPITE_NANOS = 1_000_000_000;

  private final Thread thread;
  private final SocketSlot socket;
  private final Stoppable work;
  private final Target target;
  private @Nullable RunningAbort abort;
  private boolean abortTried;
  private boolean disturbed;
  private long nextRetryNanos = RETRY_NANOS;
  private volatile @Nullable Object hungAddress;

  public Stop(Thread thread, SocketSlot socket, Stoppable work, Target target) {
    this.target = target;
    this.thread = thread;
    this.socket = socket;
    this.work = work;
  }

  /** Does the next thing that may stop the work, and returns when to try again. */
  public long escalate(Environment environment, long now) {
    ThreadPosition position = new ThreadPosition(thread, work);
    if (position.isInStaticInitializer()) {
      return nextLook(now);
    }
    if (!abortTried) {
      abortTried = true;
      abort = RunningAbort.start(environment, work);
      if (abort != null) {
        disturbed = true;
        return now + Math.max(RETRY_NANOS, abort.graceNanos());
      }
    }
    if (abort != null) {
      abort.cutShort();
    }
    FragileCode shared = position.sharedConnection();
    if (shared != null) {
      environment.events.warnOfNoEffect(
          "a timeout does not stop a call inside "
              + shared.name
              + ", since that would harm its other users; a thread-pool bulkhead lets the caller leave");
      return nextLook(now);
    }
    if (work.stoppedBy().closesSocket && socket.closeIf(blocked -> prepareToClose(blocked, now))) {
      disturbed = true;
      // A client may wait for its abort, which may be about to open another socket.
      return now + (abort != null && abort.isRunning() ? RETRY_NANOS : RESPITE_NANOS);
    }
    // After a detach, nothing keeps an interrupt away from the channels that it would close.
    boolean interrupts =
        !environment.isDetached
            && work.stoppedBy().interrupts
            && target.allowsInterrupt(now)
            && position.isInterruptible();
    // Cancelling is the last resort, since the thread may be waiting for something else.
    boolean woken =
        interrupts
            ? Interrupts.send(thread, this, position, () -> target.beforeDisturbing(now))
            : position.awaitsAnotherThread() && target.cancelStartedCalls(now);
    disturbed |= woken;
    return woken ? now + RESPITE_NANOS : nextLook(now);
  }

  /** The thread may have moved on since it was looked at, to a socket that has to stay open. */
  private boolean prepareToClose(BlockedSocket blocked, long now) {
    ThreadPosition onSocket = new ThreadPosition(thread, work);
    if (onSocket.isInStaticInitializer() || onSocket.sharedConnection() != null) {
      return false;
    }
    hungAddress = blocked.address();
    target.beforeDisturbing(now);
    return true;
  }

  /** Each look takes a stack trace, so work that cannot be stopped is asked ever less often. */
  private long nextLook(long now) {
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
    Interrupts.takeBack(this);
    if (abort != null) {
      abort.await();
    }
    return disturbed;
  }
}
