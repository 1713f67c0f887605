package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.spi.CallStack;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The token of a method that gives something back and returns a publisher. */
public final class GivingBackPublisher extends ResilienceCall {
  private final ResilienceCall exemption = CallStack.current().beginExemption();
  private final UnaryOperator<Object> exempt;

  /** {@code exempt} wraps the publisher, so that its subscriptions are not rejected either. */
  public GivingBackPublisher(UnaryOperator<Object> exempt) {
    this.exempt = exempt;
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    exemption.left = true;
    return result == null ? KEEP : exempt.apply(result);
  }
}
