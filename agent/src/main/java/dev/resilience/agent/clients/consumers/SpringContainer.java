package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.weave.Fields;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a consumer that Spring's container around it is being stopped. The container only sets a
 * flag, and then waits for its listener.
 */
public final class SpringContainer {
  private static final ThreadLocal<@Nullable BooleanSupplier> STOPPING = new ThreadLocal<>();

  private SpringContainer() {}

  /** Answers whether the container that the current thread works for has been told to stop. */
  public static BooleanSupplier stopSignal() {
    BooleanSupplier signal = STOPPING.get();
    return signal != null ? signal : () -> false;
  }

  /** Adapts the method in which Spring Kafka polls once and calls its listener. */
  static InstanceAdapter ofKafka() {
    return (consumer, arguments) -> {
      Object container = Objects.requireNonNull(Fields.read(consumer, "this$0"));
      STOPPING.set(() -> !Fields.is(container, "isRunning"));
      return new OnExit(null, (result, thrown) -> STOPPING.remove());
    };
  }
}
