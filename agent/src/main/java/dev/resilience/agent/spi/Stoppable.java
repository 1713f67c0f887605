package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/** Work on an application's thread that a deadline may cut short, and how that is done safely. */
public abstract class Stoppable {
  /** What the agent may do to the thread, after the client's own {@link Abort} if there is one. */
  public enum StoppedBy {
    SOCKET_OR_INTERRUPT(true, true),
    /** An interrupt would harm the client. */
    SOCKET(true, false),
    /** The socket carries other calls too, or closing it would harm the server's state. */
    INTERRUPT(false, true),
    NOTHING(false, false);

    public final boolean closesSocket;
    public final boolean interrupts;

    StoppedBy(boolean closesSocket, boolean interrupts) {
      this.closesSocket = closesSocket;
      this.interrupts = interrupts;
    }
  }

  /** What the caller gets of work that was stopped. */
  public enum WhenStopped {
    /** It gets a timeout, since any outcome may be an artefact of the stop. */
    TIME_OUT,
    /** A result is whole and true, so only an exception gives way to a timeout. */
    KEEP_RESULT,
    /** It gets whatever the stop has led to. */
    KEEP_OUTCOME
  }

  /** What becomes of work that starts inside a call whose deadline has passed. */
  public enum WhenLate {
    /** It times out without running. */
    REFUSE,
    /** It runs, and is stopped as soon as it blocks. */
    RUN,
    /** It cleans up, so it gets a short time of its own. */
    GRACE
  }

  /** A client's own way to stop its work. It runs on one of the agent's threads, and may block. */
  public interface Abort extends Runnable {
    /** How long the abort is given before the socket is closed. */
    default long graceNanos() {
      return 0;
    }
  }

  /** The exception that callers of this work expect for a timeout. It is {@link TimedOut}. */
  public abstract Throwable timeout(String message, @Nullable Throwable cause);

  /** Is asked once, when the deadline has passed. Returns null if the client has no abort. */
  public @Nullable Abort abort() {
    return null;
  }

  public StoppedBy stoppedBy() {
    return StoppedBy.SOCKET_OR_INTERRUPT;
  }

  public WhenStopped whenStopped() {
    return WhenStopped.TIME_OUT;
  }

  public WhenLate whenLate() {
    return WhenLate.REFUSE;
  }

  /** Releases a result that the caller will never see. */
  public void discard(Object result) {}
}
