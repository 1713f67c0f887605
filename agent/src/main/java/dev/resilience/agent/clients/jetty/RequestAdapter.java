package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Hands a request to its guards, and tells a guarded request that it is being aborted. */
final class RequestAdapter {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList("org.eclipse.jetty.client.api.Request", "org.eclipse.jetty.client.Request"),
          "send");

  private RequestAdapter() {}

  static Adapter of(Site site) {
    if (site.name().equals("abort")) {
      return Hooks.on((request, arguments) -> abort(request, (Throwable) arguments[0]));
    }
    try {
      Api api = new Api(site.type());
      return (ReceiverAdapter) request -> guard(site, api, request);
    } catch (ReflectiveOperationException | LinkageError unknown) {
      return TypedAdapters.leaveAlone(site, "Jetty's client", unknown.toString());
    }
  }

  private static @Nullable ResilienceCall abort(Object request, @Nullable Throwable cause) {
    JettyCall call = JettyCall.of(request);
    if (call != null && cause != null) {
      call.aborted(cause);
    }
    return null;
  }

  private static @Nullable ResilienceCall guard(Site site, Api api, Object request) {
    // Jetty's own subclasses open tunnels and WebSockets. A redirect continues a conversation.
    boolean isJettys =
        request.getClass() != api.request
            && request.getClass().getName().startsWith("org.eclipse.jetty.");
    Object scheme = Api.call(request, "getScheme");
    if (isJettys
        || !Api.exchanges(request).isEmpty()
        || Api.call(request, "getAbortCause") != null
        || Api.call(request, "getHost") == null
        || !("http".equals(scheme) || "https".equals(scheme))) {
      return null;
    }
    JettyCall call = new JettyRequest(site, api, request).call;
    Route route = call.route(NAMES);
    if (route.isEmpty() && CallStack.current().deadline() == Environment.NEVER) {
      return null;
    }
    return new Instead(arguments -> call.start(route, arguments));
  }
}
