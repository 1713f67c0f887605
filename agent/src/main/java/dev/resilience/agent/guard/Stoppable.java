package dev.resilience.agent.guard;

import org.jspecify.annotations.Nullable;

/** Work on an application's thread that a deadline may cut short, and how that is done safely. */
public abstract class Stoppable {
  /** What becomes of work that starts inside a call whose deadline has passed. */
  public enum WhenLate {
    /** It times out without running. */
    REFUSE,
    /** It runs, and is stopped as soon as it blocks. */
    RUN,
    /** It cleans up, so it gets a short time of its own. */
    GRACE
  }

  /** The exception that callers of this work expect for a timeout. It is {@link TimedOut}. */
  public abstract Throwable timeout(String message, @Nullable Throwable cause);

  /** Whether the work is the application's own code, with its catch and finally blocks. */
  public boolean runsApplicationCode() {
    return false;
  }

  /** Whether a stack frame is that of the woven method in which the work began. */
  public boolean beganAt(StackTraceElement frame) {
    return false;
  }

  /** Is called after each blocking write to a socket that the work makes under a deadline. */
  public void wroteToSocket() {}

  /** The client's own way to stop the attempt in flight. It runs on a thread that may block. */
  public @Nullable Runnable abort() {
    return null;
  }

  /** How long {@link #abort} is given before the socket is closed. */
  public long abortGraceNanos() {
    return 0;
  }

  /** False where the socket also carries other calls. */
  public boolean mayCloseSocket() {
    return true;
  }

  /** Whether the thread may be interrupted while it sleeps or waits. */
  public boolean mayInterrupt() {
    return true;
  }

  /** Whether a result that came in spite of being stopped is whole and true. */
  public boolean resultSurvivesStop() {
    return false;
  }

  /** Whether its caller is to see what being stopped led to, in place of a timeout. */
  public boolean keepsOutcome() {
    return false;
  }

  public WhenLate whenLate() {
    return WhenLate.REFUSE;
  }

  /** Releases a result that the caller will never see. */
  public void discard(Object result) {}

  /** Whether others may have this result, or the future that gave it, so that it must stay open. */
  public boolean isShared(@Nullable Object receiver, Object result, @Nullable Object future) {
    return false;
  }

  /** Whether an outcome that may be an artefact of being stopped gives way to a timeout. */
  public final boolean isCutShort(Expiry expiry, @Nullable Throwable thrown) {
    return expiry == Expiry.STOPPED
        && !keepsOutcome()
        && !(thrown instanceof Error)
        && (thrown != null || !resultSurvivesStop());
  }

  /** The exception for work that was cut short. One that already tells of a timeout is kept. */
  public final Throwable timedOut(String message, @Nullable Throwable thrown) {
    return thrown != null && Causes.include(thrown, TimedOut.class)
        ? thrown
        : timeout(message, thrown);
  }
}
