package dev.resilience.agent.clients.consumers;

import org.jspecify.annotations.Nullable;

/** The token of a method that runs with another first argument, and is otherwise left alone. */
public final class WithFirstArgument extends ResilienceCall {
  public WithFirstArgument(@Nullable Object[] arguments, Object first) {
    replacements = arguments.clone();
    replacements[0] = first;
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    return KEEP;
  }
}
