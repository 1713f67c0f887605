package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.deadline.Interrupts;
import dev.resilience.agent.guard.deadline.RunningAbort;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.spi.Stopping;
import org.jspecify.annotations.Nullable;

/** Answers the adapters of the JDK's sockets and threads. */
public final class ThreadStops implements Stopping {
  @Override
  public boolean watchesSockets() {
    FrameStack stack = FrameStack.ifAny();
    return (stack != null && stack.deadline() != Environment.NEVER) || isInAbort();
  }

  @Override
  public @Nullable ResilienceCall enter(BlockedSocket socket, BlockedSocket.Use use) {
    SocketUse watched = SocketUse.ifWatched();
    return watched == null ? null : watched.enter(socket, use);
  }

  @Override
  public boolean wasLastSocketStopped() {
    FrameStack stack = FrameStack.ifAny();
    return stack != null && stack.socket.lastWasStopped;
  }

  @Override
  public @Nullable SocketObserver followerOfWrites() {
    FrameStack stack = FrameStack.ifAny();
    SocketObserver observer = stack == null ? null : SocketUse.observerOf(stack.top);
    return observer != null && observer.followsWrites() ? observer : null;
  }

  @Override
  public boolean mayInterruptLand(Thread target) {
    return Interrupts.mayLand(target);
  }

  @Override
  public void clearOurInterrupt() {
    Interrupts.clearOurs();
  }

  @Override
  public boolean isInAbort() {
    return RunningAbort.current() != null;
  }

  @Override
  public boolean isAbortCutShort() {
    RunningAbort abort = RunningAbort.current();
    return abort != null && abort.isCutShort();
  }
}
