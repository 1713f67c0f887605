package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.weave.PrivateField;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What a client's connector may add to a request, below the filters. It goes by name, since Reactor
 * Netty need not be there. Whatever it does not recognise may add anything.
 */
final class Connector {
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

  /** By class and name. Only Spring's connector and Reactor Netty's classes are read. */
  private static final Map<List<Object>, PrivateField<?>> FIELDS = new ConcurrentHashMap<>();

  private final Object connector;

  Connector(Object connector) {
    this.connector = connector;
  }

  /**
   * Spring's other connectors hand a request to a client that has an adapter of its own, or none.
   */
  boolean isAnotherClients() {
    return connector.getClass().getName().startsWith("org.springframework.") && !isReactorNetty();
  }

  private boolean isReactorNetty() {
    return connector
        .getClass()
        .getName()
        .equals("org.springframework.http.client.reactive.ReactorClientHttpConnector");
  }

  boolean mayAddCredentials() {
    try {
      Object config = config();
      Class<?> netty =
          Class.forName("reactor.netty.ReactorNetty", false, config.getClass().getClassLoader());
      List<@Nullable Object> idle =
          Arrays.asList(
              null, read(netty, netty, "NOOP_LISTENER"), read(netty, netty, "NOOP_CONFIGURER"));
      for (String hook : HOOKS) {
        if (!idle.contains(read(config, hook))) {
          return true;
        }
      }
      for (Object header : (Iterable<?>) Objects.requireNonNull(read(config, "headers"))) {
        String name = String.valueOf(((Map.Entry<?, ?>) header).getKey());
        if (!HARMLESS_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
          return true;
        }
      }
      return false;
    } catch (ReflectiveOperationException unknown) {
      return true;
    }
  }

  /** Whether it has any of these settings, or may have. */
  boolean has(String... settings) {
    try {
      for (String setting : settings) {
        if (read(config(), setting) != null) {
          return true;
        }
      }
      return false;
    } catch (ReflectiveOperationException unknown) {
      return true;
    }
  }

  private Object config() throws ReflectiveOperationException {
    Object client = isReactorNetty() ? read(connector, "httpClient") : null;
    Object config = client == null ? null : read(client, "config");
    if (config == null) {
      throw new NoSuchFieldException("config");
    }
    return config;
  }

  private static @Nullable Object read(Object owner, String name) throws NoSuchFieldException {
    return read(owner.getClass(), owner, name);
  }

  private static @Nullable Object read(Class<?> type, Object owner, String name)
      throws NoSuchFieldException {
    PrivateField<?> field =
        FIELDS.computeIfAbsent(
            Arrays.<Object>asList(type, name), key -> PrivateField.inherited(type, name));
    if (field == null) {
      throw new NoSuchFieldException(name);
    }
    return field.get(owner);
  }
}
