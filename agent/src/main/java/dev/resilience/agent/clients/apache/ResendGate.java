package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Stands before the strategy that a client's retrying layer asks, from the first call that a rule
 * acts on. For every other call it only passes the question on.
 */
public final class ResendGate implements Adapter {
  /** Reads the arguments of the layer's method, or of the strategy's. */
  public interface Finder {
    @Nullable ResendingRequest request(@Nullable Object[] arguments);

    /** Whether the attempt has been given up, though its request may have gone on to another. */
    default boolean isGivenUp(@Nullable Object[] arguments) {
      return false;
    }
  }

  private final PrivateField<Object> strategy;
  private final Finder finder;

  public ResendGate(Class<?> layer, Finder finder) throws ReflectiveOperationException {
    PrivateField<Object> handler = PrivateField.ifAny(layer, "retryHandler");
    this.strategy = handler != null ? handler : new PrivateField<>(layer, "retryStrategy");
    this.finder = finder;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object layer, @Nullable Object @Nullable [] arguments) {
    ResendingRequest request = arguments == null ? null : finder.request(arguments);
    if (layer != null && request != null && request.isControlled()) {
      Interposed.before(layer, strategy, Gated.class, own -> new Gated(own, finder));
    }
    return null;
  }

  /**
   * Whether the client may be asked if it wants to send again.
   *
   * @param failure null if it has a response
   */
  public static boolean mayAsk(ResendingRequest request, @Nullable Throwable failure) {
    if (failure == null || !ResendingRequest.neverConnected(failure)) {
      request.markSent();
    }
    return request.mayResend() && (failure != null || !request.isRetriedByRule());
  }

  private static final class Gated extends Interposed {
    private final Finder finder;

    Gated(Object own, Finder finder) {
      super(own);
      this.finder = finder;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments)
        throws Throwable {
      ResendingRequest request =
          method.getName().equals("retryRequest") ? finder.request(arguments) : null;
      if (request == null) {
        return ask(method, arguments);
      }
      Throwable failure = null;
      for (Object argument : arguments) {
        failure = argument instanceof Throwable ? (Throwable) argument : failure;
      }
      return !finder.isGivenUp(arguments)
          && mayAsk(request, failure)
          && Boolean.TRUE.equals(ask(method, arguments))
          && request.allowResend();
    }
  }
}
