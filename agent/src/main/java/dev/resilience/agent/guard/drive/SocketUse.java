package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.deadline.RunningAbort;
import dev.resilience.agent.guard.deadline.SocketSlot;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.ConnectStoppedException;
import dev.resilience.agent.spi.SocketObserver;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * One blocking socket operation under a deadline, during which the watchdog may close the socket.
 */
final class SocketUse extends ResilienceCall {

  private static final String STOPPED =
      "resilience: closed the socket, since the call ran out of time";

  private final SocketSlot slot;
  private final @Nullable RunningAbort abort;
  private final @Nullable Frame top;
  private @Nullable BlockedSocket socket;
  private BlockedSocket.Use kind = BlockedSocket.Use.READ;

  private SocketUse(SocketSlot slot, @Nullable RunningAbort abort, @Nullable Frame top) {
    this.slot = slot;
    this.abort = abort;
    this.top = top;
  }

  /** Returns null if nothing could want the current thread's socket closed. */
  static @Nullable SocketUse ifWatched() {
    RunningAbort abort = RunningAbort.current();
    if (abort != null) {
      return new SocketUse(abort.socket(), abort, null);
    }
    FrameStack stack = FrameStack.ifAny();
    return stack == null || stack.deadline() == Environment.NEVER
        ? null
        : new SocketUse(stack.socket, null, stack.top);
  }

  static @Nullable SocketObserver observerOf(@Nullable Frame frame) {
    return frame != null && frame.work instanceof SocketObserver
        ? (SocketObserver) frame.work
        : null;
  }

  /** Returns the token, or null for a part of an operation that is already noted. */
  @Nullable ResilienceCall enter(BlockedSocket socket, BlockedSocket.Use kind) {
    this.socket = socket;
    this.kind = kind;
    if (!slot.enter(socket)) {
      return null;
    }
    // Checked after entering, so that the watchdog either closes this socket or has said so here.
    skip =
        abort != null
            ? abort.isCutShort()
            : top != null && top.refuses(socket) && !StaticInitializers.areRunningHere();
    return this;
  }

  @Override
  public Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws SocketException {
    // Also when the operation succeeded, or its client would take the socket for usable.
    slot.lastWasStopped = slot.leave() || skip;
    if (slot.lastWasStopped) {
      SocketObserver observer = observerOf(top);
      if (observer != null && socket != null) {
        observer.wasStoppedOn(socket.address());
      }
      throw kind == BlockedSocket.Use.CONNECT
          ? new ConnectStoppedException(STOPPED)
          : new SocketException(STOPPED);
    }
    SocketObserver work = observerOf(top);
    if (kind == BlockedSocket.Use.WRITE && work != null) {
      work.wroteToSocket();
    }
    return KEEP;
  }
}
