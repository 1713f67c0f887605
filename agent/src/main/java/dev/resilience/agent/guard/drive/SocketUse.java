package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.deadline.Abort;
import dev.resilience.agent.guard.deadline.SocketSlot;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * One blocking socket operation under a deadline, during which the watchdog may close the socket.
 */
final class SocketUse extends ResilienceCall {
  private final SocketSlot slot;

  private SocketUse(SocketSlot slot) {
    this.slot = slot;
  }

  /** Where the current thread's socket is to be noted; null if nothing could want it closed. */
  static @Nullable SocketSlot slot() {
    Abort abort = Abort.current();
    if (abort != null) {
      return abort.socket();
    }
    CallStack stack = CallStack.ifAny();
    return stack == null || stack.deadline() == Environment.NEVER ? null : stack.socket;
  }

  static @Nullable ResilienceCall enter(SocketSlot.Blocked socket) {
    SocketSlot slot = slot();
    if (slot == null || !slot.enter(socket)) {
      return null;
    }
    Abort abort = Abort.current();
    Frame top = CallStack.current().top;
    SocketUse use = new SocketUse(slot);
    // Checked after entering, so that the watchdog either closes this socket or has said so here.
    Object hung = top == null ? null : top.hungAddress();
    use.skip = abort != null ? abort.isCutShort() : hung != null && hung.equals(socket.address());
    return use;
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
