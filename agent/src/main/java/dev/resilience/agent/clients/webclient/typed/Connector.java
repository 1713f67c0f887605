package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a client's connector may add to a request, below the filters. It goes by name, since Reactor
 * Netty need not be there. Whatever it does not recognise may add anything.
 */
final class Connector {
  private static final String REACTOR_NETTY =
      "org.springframework.http.client.reactive.ReactorClientHttpConnector";
  private static final List<String> HOOKS =
      Arrays.asList(
          "connector",
          "deferredConf",
          "doOnChannelInit",
          "doOnConnect",
          "doOnConnected",
          "doOnRequest",
          "observer",
          "redirectRequestBiConsumer",
          "redirectRequestConsumer");
  private static final List<String> HARMLESS_HEADERS =
      Arrays.asList("accept", "accept-encoding", "user-agent");

  /** Holds the fields with the values that Reactor Netty gives to hooks that do nothing. */
  private static final Map<String, PrivateField<Object>> IDLE_HOOKS = new ConcurrentHashMap<>();

  private final String type;

  /** The client's configuration is null unless the connector is Reactor Netty's. */
  private final @Nullable Object config;

  Connector(Object connector) {
    type = connector.getClass().getName();
    config = type.equals(REACTOR_NETTY) ? Fields.follow(connector, "httpClient", "config") : null;
  }

  /**
   * Spring's other connectors hand a request to a client that has an adapter of its own, or none.
   */
  boolean isAnotherClients() {
    return type.startsWith("org.springframework.") && !type.equals(REACTOR_NETTY);
  }

  boolean mayAddCredentials() {
    Object headers = Fields.read(config, "headers");
    if (headers == null || HOOKS.stream().anyMatch(hook -> has(hook) && !isIdle(hook))) {
      return true;
    }
    for (Object header : (Iterable<?>) headers) {
      String name = String.valueOf(((Map.Entry<?, ?>) header).getKey());
      if (!HARMLESS_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
        return true;
      }
    }
    return false;
  }

  private boolean isIdle(String hook) {
    try {
      ClassLoader loader = Privileged.loaderOf(Objects.requireNonNull(config).getClass());
      Class<?> netty = Class.forName("reactor.netty.ReactorNetty", false, loader);
      return Stream.of("NOOP_LISTENER", "NOOP_CONFIGURER")
          .map(name -> IDLE_HOOKS.computeIfAbsent(name, absent -> PrivateField.ifAny(netty, name)))
          .anyMatch(idle -> idle != null && idle.require(netty) == Fields.read(config, hook));
    } catch (ClassNotFoundException unknown) {
      return false;
    }
  }

  /** Whether the connector has any of these settings, or may have. */
  boolean has(String... settings) {
    return config == null
        || Arrays.stream(settings)
            .anyMatch(
                setting ->
                    Fields.find(config, setting) == null || Fields.read(config, setting) != null);
  }
}
