package dev.resilience.agent.clients;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The token of a method whose result is replaced by one that is made of it. */
public final class Returning extends ResilienceCall {
  private final UnaryOperator<Object> wrap;

  public Returning(UnaryOperator<Object> wrap) {
    this.wrap = wrap;
    wantsResult = true;
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    return result == null ? KEEP : wrap.apply(result);
  }
}
