package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.PatientCaller;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The token of a method whose end is only noted. The method's outcome stays as it is. */
public final class OnExit extends ResilienceCall {
  private final Environment environment;
  private final Consumer<@Nullable Object> action;

  /** The action is given the method's result, or null if the method threw. */
  public OnExit(Environment environment, Consumer<@Nullable Object> action) {
    this.environment = environment;
    this.action = action;
  }

  /** Has the current thread handle this message until the method ends. */
  public static ResilienceCall handling(MessageInHand message) {
    PatientCaller previous = PatientCaller.replace(message);
    return new OnExit(message.pause.environment, result -> PatientCaller.replace(previous));
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    try {
      action.accept(result);
    } catch (RuntimeException | LinkageError fault) {
      environment.events.fault("a message consumer", fault);
    }
    return KEEP;
  }
}
