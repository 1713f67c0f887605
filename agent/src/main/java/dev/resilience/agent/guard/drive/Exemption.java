package dev.resilience.agent.guard.drive;

import org.jspecify.annotations.Nullable;

/**
 * The token of a method that gives something back, such as {@code close}. Until it exits, the calls
 * on its thread are neither rejected nor counted. They keep their timeouts.
 */
final class Exemption extends ResilienceCall {
  private final FrameStack stack;
  final @Nullable Exemption outer;

  Exemption(FrameStack stack) {
    this.stack = stack;
    this.outer = stack.exemption;
  }

  static ResilienceCall begin(FrameStack stack) {
    stack.exemption = new Exemption(stack);
    return stack.exemption;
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
