package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the strategy that a client's retrying layer asks, so that a rule can count or refuse each
 * re-send. For a call that no rule acts on, the strategy alone decides.
 */
public final class ResendGate {
  private ResendGate() {}

  /** Hooks into the retrying layer of a classic client, whose requests have this type. */
  public static Adapter of(Class<?> layer, Class<? extends TypedRequest<?>> type)
      throws ReflectiveOperationException {
    return of(layer, arguments -> TypedRequest.current(type), arguments -> false);
  }

  /**
   * Hooks into a retrying layer. Both functions read the arguments of the layer's method, or of the
   * strategy's.
   *
   * @param isGivenUp whether the attempt is over, though its request may have gone on to another
   */
  public static Adapter of(
      Class<?> layer,
      Function<Object[], @Nullable TypedRequest<?>> finder,
      Predicate<Object[]> isGivenUp)
      throws ReflectiveOperationException {
    PrivateField<Object> handler = PrivateField.ifAny(layer, "retryHandler");
    PrivateField<Object> strategy =
        handler != null ? handler : new PrivateField<>(layer, "retryStrategy");
    Interposed.Handler gate =
        (method, arguments, own) -> {
          TypedRequest<?> request = method.equals("retryRequest") ? finder.apply(arguments) : null;
          if (request == null) {
            return own.call();
          }
          return !isGivenUp.test(arguments)
              && request.sends.mayAskStrategy(failureIn(arguments))
              && Boolean.TRUE.equals(own.call())
              && request.sends.allowResend();
        };
    return Hooks.on(
        (receiver, arguments) -> {
          TypedRequest<?> request = finder.apply(arguments);
          if (request != null && request.sends.areControlled()) {
            Interposed.inField(receiver, strategy, gate);
          }
          return null;
        });
  }

  private static @Nullable Throwable failureIn(Object[] arguments) {
    return (Throwable)
        Arrays.stream(arguments).filter(Throwable.class::isInstance).findAny().orElse(null);
  }
}
