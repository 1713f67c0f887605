package dev.resilience.agent.guard.drive;

import org.jspecify.annotations.Nullable;

/**
 * The token of a method that gives something back, such as {@code close}. Until it exits, the calls
 * on its thread are neither rejected nor counted. They keep their timeouts.
 */
public final class Exemption extends ResilienceCall {
  private final CallStack stack;
  final @Nullable Exemption outer;

  private Exemption(CallStack stack) {
    this.stack = stack;
    this.outer = stack.exemption;
  }

  public static ResilienceCall begin() {
    CallStack stack = CallStack.current();
    Exemption exemption = new Exemption(stack);
    stack.exemption = exemption;
    return exemption;
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    stack.exemption = outer;
    return KEEP;
  }
}
