package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.deadline.Interrupts;
import dev.resilience.agent.guard.deadline.RunningAbort;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.spi.ThreadSockets;
import org.jspecify.annotations.Nullable;

/** Answers the adapters of the JDK's sockets and threads. */
public final class ThreadStops implements Stopping {
  @Override
  public @Nullable ThreadSockets socketsOfThread() {
    RunningAbort abort = RunningAbort.current();
    if (abort != null) {
      return new SocketUse(FrameStack.current(), abort);
    }
    FrameStack stack = FrameStack.ifAny();
    if (stack == null || stack.top == null) {
      return null;
    }
    if (stack.socketUse == null) {
      stack.socketUse = new SocketUse(stack, null);
    }
    return stack.socketUse;
  }

  @Override
  public boolean wasLastSocketStopped() {
    FrameStack stack = FrameStack.ifAny();
    return stack != null && stack.socket.lastWasStopped;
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
