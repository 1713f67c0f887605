package dev.resilience.agent.guard.drive;

import dev.resilience.agent.spi.CallStack;

/** Gives clients the current thread's stack. */
public final class FrameStacks implements CallStack.Source {
  @Override
  public CallStack current() {
    return FrameStack.current();
  }

  @Override
  public CallStack asItIs() {
    return FrameStack.ofThread();
  }
}
