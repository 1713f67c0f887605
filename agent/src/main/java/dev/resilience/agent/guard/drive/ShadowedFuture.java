package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.call.Operations;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Operation;
import org.jspecify.annotations.Nullable;

/** An async call that only shadow rules match: its caller gets the method's own future. */
final class ShadowedFuture extends WatchedFrame {
  private final Operation operation;

  ShadowedFuture(FrameStack stack, Environment environment, Operation operation) {
    super(stack, environment, operation, null);
    this.operation = operation;
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    try {
      close();
      if (result == null) {
        endShadows(null, thrown, null);
      } else {
        Operations.async(operation)
            .eventual(result)
            .whenComplete(
                (value, failure) ->
                    environment
                        .contained(() -> endShadows(value, Outcome.of(value, failure).thrown, null))
                        .run());
      }
    } catch (Throwable fault) {
      environment.events.fault(operation.woven, fault);
    }
    return KEEP;
  }
}
