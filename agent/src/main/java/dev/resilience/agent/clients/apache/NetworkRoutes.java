package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.weave.Fields;
import java.net.ProxySelector;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the private settings that choose the route of a request in version 4 or 5. */
public final class NetworkRoutes {
  /** The fields that lead from a context to those that it wraps. */
  private static final List<String> WRAPPED_CONTEXTS =
      Arrays.asList("context", "parentContext", "local", "defaults");

  /** A context with one of these has socket factories, and so perhaps certificates, of its own. */
  private static final List<String> REGISTRIES =
      Arrays.asList("http.socket-factory-registry", "http.scheme-registry");

  private NetworkRoutes() {}

  /**
   * Returns the route as text, or null if the application's own code may choose it.
   *
   * @param config the request's own RequestConfig
   * @param more other settings of the request that take part
   */
  public static @Nullable String of(
      Object client,
      RequestLine line,
      @Nullable Object config,
      @Nullable Object context,
      @Nullable Object... more) {
    Object planner = Fields.read(client, "routePlanner");
    String planned = Proxies.chosenBy((ProxySelector) Fields.read(planner, "proxySelector"), line);
    String byDefault = Proxies.chosenByDefault(line);
    if (planned == null
        || byDefault == null
        || (planner != null && !Pipeline.isApaches(planner.getClass()))
        || hasOwnAttributes(context)) {
      return null;
    }
    return Arrays.asList(
            planned,
            byDefault,
            Fields.read(config, "proxy"),
            Fields.read(config, "localAddress"),
            Arrays.asList(more))
        .toString();
  }

  /** A socket factory may read anything from the context, such as the address of a SOCKS proxy. */
  private static boolean hasOwnAttributes(@Nullable Object context) {
    if (context == null) {
      return false;
    }
    Object attributes = Fields.read(context, "map");
    return !Pipeline.isApaches(context.getClass())
        || (attributes instanceof Map
            && Arrays.stream(((Map<?, ?>) attributes).keySet().toArray())
                .map(String::valueOf)
                .anyMatch(NetworkRoutes::isOwnAttribute))
        || WRAPPED_CONTEXTS.stream().anyMatch(name -> hasOwnAttributes(Fields.read(context, name)));
  }

  private static boolean isOwnAttribute(String name) {
    return REGISTRIES.contains(name)
        || !(name.startsWith("http.") || name.startsWith("dev.resilience."));
  }
}
