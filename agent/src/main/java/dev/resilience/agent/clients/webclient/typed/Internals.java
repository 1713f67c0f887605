package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import java.util.Objects;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeStrategies;

/** What Spring keeps private, or spells differently from one version to the next. */
final class Internals {
  private final PrivateField<Object> connector;
  private final PrivateField<ExchangeStrategies> strategies;
  private final boolean hasStatusEnum;

  Internals(Class<?> exchangeFunction) throws ReflectiveOperationException {
    connector = new PrivateField<>(exchangeFunction, "connector");
    strategies = new PrivateField<>(exchangeFunction, "strategies");
    // Spring 5's enum refuses a status that it does not list.
    hasStatusEnum = ClientResponse.class.getMethod("statusCode").getReturnType().isEnum();
  }

  Connector connector(Object function) {
    return new Connector(connector.require(function));
  }

  ExchangeStrategies strategies(Object function) {
    return strategies.require(function);
  }

  int status(ClientResponse response) {
    Object code =
        hasStatusEnum
            ? Fields.call(response, "rawStatusCode")
            : Fields.get(Fields.call(response, "statusCode"), "value");
    return (Integer) Objects.requireNonNull(code);
  }
}
