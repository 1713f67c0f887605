package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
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

  /** For the method in which Spring Kafka polls once and calls its listener. */
  static Adapter ofKafka(Site site) throws ReflectiveOperationException {
    Environment environment = site.rulebook.environment;
    PrivateField<Object> outer = new PrivateField<>(site.type(), "this$0");
    return (receiver, arguments) -> {
      Object container = outer.require(Objects.requireNonNull(receiver));
      STOPPING.set(() -> !Reflection.is(container, "isRunning"));
      return new OnExit(environment, result -> STOPPING.remove());
    };
  }
}
