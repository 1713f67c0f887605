package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.TlsSettings;
import dev.resilience.agent.weave.Fields;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** What a client adds to a request, and how it routes it. */
final class Settings {
  private Settings() {}

  /** The request is null for one that the agent makes. */
  static boolean mayAddCredentials(Object client, @Nullable Object request) {
    Object logins = Api.get(client, "getAuthenticationStore");
    boolean isNewer = Api.has(client, "getHttpCookieStore");
    Object store = Api.call(client, isNewer ? "getHttpCookieStore" : "getCookieStore");
    return hasListeners(client)
        || !isEmpty(Fields.read(logins, "authentications"))
        || !isEmpty(Fields.read(logins, "results"))
        || (store != null
            && !(isJettys(store) && isEmpty(Api.call(store, isNewer ? "all" : "getCookies"))))
        || (request != null && !isEmpty(Api.get(request, "getCookies")));
  }

  /** A listener of a client or a request can add headers until they are sent. */
  static boolean hasListeners(Object owner) {
    Object listeners = Fields.read(owner, "requestListeners");
    return listeners instanceof Collection
        ? !isEmpty(listeners)
        : Stream.of("queuedListener", "beginListener", "headersListener")
            .anyMatch(name -> Fields.read(listeners, name) != null);
  }

  /**
   * Returns null if the application's own code may choose the route. A tag can select a route too.
   */
  static @Nullable String route(Object client, Object request, RequestLine line) {
    List<?> proxies = proxies(client);
    boolean isOwn =
        Fields.get(request, "getTag") != null
            || !proxies.stream().allMatch(Settings::isJettys)
            || (line.isSecure() && !TlsSettings.showOneIdentity(tlsSockets(client)));
    return isOwn
        ? null
        : proxies.stream()
            .map(proxy -> Api.get(Api.get(proxy, "getAddress"), "asString"))
            .collect(Collectors.toList())
            .toString();
  }

  static boolean haveOwnTransport(Object client, Object request, RequestLine line) {
    return !proxies(client).isEmpty()
        || Fields.get(request, "getTag") != null
        || (line.isSecure() && !TlsSettings.areTheDefault(tlsSockets(client)));
  }

  private static List<?> proxies(Object client) {
    return (List<?>) Api.get(Api.get(client, "getProxyConfiguration"), "getProxies");
  }

  private static @Nullable Object tlsSockets(Object client) {
    Object context = Fields.get(Fields.get(client, "getSslContextFactory"), "getSslContext");
    return context instanceof SSLContext ? ((SSLContext) context).getSocketFactory() : null;
  }

  private static boolean isJettys(Object part) {
    String name = part.getClass().getName();
    return name.startsWith("org.eclipse.jetty.") || name.startsWith("java.");
  }

  private static boolean isEmpty(@Nullable Object held) {
    return held instanceof Map
        ? ((Map<?, ?>) held).isEmpty()
        : held instanceof Collection && ((Collection<?>) held).isEmpty();
  }
}
