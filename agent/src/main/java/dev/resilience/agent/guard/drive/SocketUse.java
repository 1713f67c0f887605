package dev.resilience.agent.guard.drive;

import static java.util.Objects.requireNonNull;

import dev.resilience.agent.guard.deadline.RunningAbort;
import dev.resilience.agent.guard.deadline.SocketSlot;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.ConnectStoppedException;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.spi.ThreadSockets;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * One blocking socket operation under a deadline, during which the watchdog may close the socket. A
 * thread reuses it. The watchdog reads it only while it has the slot, which the thread cannot
 * leave.
 */
final class SocketUse extends ResilienceCall implements ThreadSockets, BlockedSocket {
  private static final String STOPPED =
      "resilience: closed the socket, since the call ran out of time";

  private final FrameStack stack;
  private final SocketSlot slot;

  /** The abort that the thread runs, which has a slot and a time limit of its own. */
  private final @Nullable RunningAbort abort;

  /** Is null between operations, so that the thread keeps no socket alive. */
  private @Nullable Object socket;

  private @Nullable Object peer;
  private @Nullable Describer describer;
  private boolean connects;

  /** Is negative unless the operation is a write. */
  private int bytesToWrite;

  SocketUse(FrameStack stack, @Nullable RunningAbort abort) {
    this.stack = stack;
    this.abort = abort;
    slot = abort != null ? abort.socket() : stack.socket;
  }

  @Override
  public boolean areWatched() {
    return abort != null || stack.deadline() != Environment.NEVER;
  }

  @Override
  public @Nullable SocketObserver followerOfWrites() {
    SocketObserver observer = observer();
    return observer != null && observer.followsWrites() ? observer : null;
  }

  private @Nullable SocketObserver observer() {
    Frame top = stack.top;
    return top != null && top.work instanceof SocketObserver ? (SocketObserver) top.work : null;
  }

  @Override
  public @Nullable ResilienceCall enter(
      Describer describer, Object socket, @Nullable Object peer, Use use, int bytes) {
    if (this.socket != null) {
      if (!left) {
        return null;
      }
      slot.leave(); // The last operation overflowed the stack as it entered or left.
    }
    left = true;
    this.socket = socket;
    this.peer = peer;
    if (this.describer != describer) { // Spares the write barrier.
      this.describer = describer;
    }
    connects = use == Use.CONNECT;
    bytesToWrite = use == Use.WRITE ? bytes : -1;
    if (!slot.enter(this)) {
      this.socket = null;
      return null;
    }
    // Checked after entering, so that the watchdog either closes this socket or has said so here.
    Frame top = stack.top;
    skip =
        abort != null
            ? abort.isCutShort()
            : top != null && top.refuses(this) && !StaticInitializers.areRunningHere();
    left = false;
    return this;
  }

  @Override
  public Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws SocketException {
    // Also when the operation succeeded, or its client would take the socket for usable.
    slot.lastWasStopped = slot.leave() || skip;
    SocketException stop = slot.lastWasStopped ? stopped() : null;
    socket = null;
    peer = null;
    if (stop != null) {
      throw stop;
    }
    SocketObserver observer = bytesToWrite < 0 ? null : observer();
    if (observer != null) {
      observer.wroteToSocket(bytesToWrite);
    }
    return KEEP;
  }

  private SocketException stopped() {
    SocketObserver observer = observer();
    if (observer != null) {
      observer.wasStoppedOn(address());
    }
    return connects ? new ConnectStoppedException(STOPPED) : new SocketException(STOPPED);
  }

  private BlockedSocket described() {
    return requireNonNull(describer).describe(requireNonNull(socket), peer);
  }

  @Override
  public @Nullable Object address() {
    return described().address();
  }

  @Override
  public int localPort() {
    return described().localPort();
  }

  @Override
  public void close() {
    described().close();
  }
}
