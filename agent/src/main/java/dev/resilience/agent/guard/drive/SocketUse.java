package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.StaticInitializers;
import dev.resilience.agent.guard.Stoppable;
import dev.resilience.agent.guard.deadline.Abort;
import dev.resilience.agent.guard.deadline.SocketSlot;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * One blocking socket operation under a deadline, during which the watchdog may close the socket.
 */
public final class SocketUse extends ResilienceCall {
  /** What is done with the socket. */
  public enum Kind {
    CONNECT,
    READ,
    WRITE
  }

  /** Ends a connect that was stopped, and so shows that nothing was sent on its socket. */
  public static final class ConnectStoppedException extends SocketException {
    private static final long serialVersionUID = 1;

    ConnectStoppedException() {
      super(STOPPED);
    }

    private Object writeReplace() {
      return new SocketException(STOPPED);
    }
  }

  private static final String STOPPED =
      "resilience: closed the socket, since the call ran out of time";

  private final SocketSlot slot;
  private final @Nullable Abort abort;
  private final @Nullable Frame top;
  private SocketSlot.@Nullable Blocked socket;
  private Kind kind = Kind.READ;

  private SocketUse(SocketSlot slot, @Nullable Abort abort, @Nullable Frame top) {
    this.slot = slot;
    this.abort = abort;
    this.top = top;
  }

  /** Null if nothing could want the current thread's socket closed. */
  public static @Nullable SocketUse ifWatched() {
    Abort abort = Abort.current();
    if (abort != null) {
      return new SocketUse(abort.socket(), abort, null);
    }
    CallStack stack = CallStack.ifAny();
    return stack == null || stack.deadline() == Environment.NEVER
        ? null
        : new SocketUse(stack.socket, null, stack.top);
  }

  /** The current thread's work, if it follows writes. That needs no deadline. */
  public static @Nullable SocketObserver followerOfWrites() {
    CallStack stack = CallStack.ifAny();
    SocketObserver observer = stack == null ? null : observerOf(stack.top);
    return observer != null && observer.followsWrites() ? observer : null;
  }

  private static @Nullable SocketObserver observerOf(@Nullable Frame frame) {
    return frame != null && frame.work instanceof SocketObserver
        ? (SocketObserver) frame.work
        : null;
  }

  /** Returns the token, or null for a part of an operation that is already noted. */
  public @Nullable ResilienceCall enter(SocketSlot.Blocked socket, Kind kind) {
    this.socket = socket;
    this.kind = kind;
    if (!slot.enter(socket)) {
      return null;
    }
    // Checked after entering, so that the watchdog either closes this socket or has said so here.
    Object hung = top == null ? null : top.hungAddress();
    skip =
        abort != null
            ? abort.isCutShort()
            : hung != null && hung.equals(socket.address()) && !StaticInitializers.areRunningHere();
    return this;
  }

  @Override
  public Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws SocketException {
    // Also when the operation succeeded, or its client would take the socket for usable.
    if (slot.leave() || skip) {
      SocketObserver observer = observerOf(top);
      if (observer != null && socket != null) {
        observer.wasStoppedOn(socket.address());
      }
      throw kind == Kind.CONNECT ? new ConnectStoppedException() : new SocketException(STOPPED);
    }
    Stoppable work = top == null ? null : top.work;
    if (kind == Kind.WRITE && work != null) {
      work.wroteToSocket();
    }
    return KEEP;
  }
}
