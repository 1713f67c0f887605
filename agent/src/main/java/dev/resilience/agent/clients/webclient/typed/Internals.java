package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.weave.PrivateField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeStrategies;

/** What Spring keeps private, or spells differently from one version to the next. */
final class Internals {
  private final PrivateField<Object> connector;
  private final PrivateField<ExchangeStrategies> strategies;
  private final MethodHandle status;

  Internals(Class<?> exchangeFunction) throws ReflectiveOperationException {
    connector = new PrivateField<>(exchangeFunction, "connector");
    strategies = new PrivateField<>(exchangeFunction, "strategies");
    status = statusGetter();
  }

  private static MethodHandle statusGetter() throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = Access.lookup();
    Method code = ClientResponse.class.getMethod("statusCode");
    // Spring 5's enum refuses a status that it does not list.
    return code.getReturnType().isEnum()
        ? lookup.unreflect(ClientResponse.class.getMethod("rawStatusCode"))
        : MethodHandles.filterReturnValue(
            lookup.unreflect(code), lookup.unreflect(code.getReturnType().getMethod("value")));
  }

  Connector connector(Object function) {
    return new Connector(connector.require(function));
  }

  ExchangeStrategies strategies(Object function) {
    return strategies.require(function);
  }

  int status(ClientResponse response) {
    try {
      return (int) status.invokeExact(response);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
