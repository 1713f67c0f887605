package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.StaticInitializers;
import dev.resilience.agent.guard.deadline.Abort;
import dev.resilience.agent.guard.deadline.SocketSlot;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * One blocking socket operation under a deadline, during which the watchdog may close the socket.
 */
public final class SocketUse extends ResilienceCall {
  private final SocketSlot slot;
  private final @Nullable Abort abort;
  private final @Nullable Frame top;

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

  /** Returns the token, or null for a part of an operation that is already noted. */
  public @Nullable ResilienceCall enter(SocketSlot.Blocked socket) {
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
      throw new SocketException("resilience: closed the socket, since the call ran out of time");
    }
    return KEEP;
  }
}
