package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Guards {@code send} or {@code sendAsync}. */
public final class JdkHttpAdapter implements Adapter {
  private static final ApiNames ASYNC =
      new ApiNames(List.of("java.net.http.HttpClient"), "sendAsync");

  private final Site site;
  private final boolean async;
  private final ApiNames names;

  public JdkHttpAdapter(Site site) {
    this.site = site;
    this.async = site.name().equals("sendAsync");
    this.names = new ApiNames(List.of("java.net.http.HttpClient"), site.name());
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object client, @Nullable Object @Nullable [] arguments) {
    if (client == null || arguments == null || arguments[0] == null || arguments[1] == null) {
      return null;
    }
    HttpRequest request = (HttpRequest) arguments[0];
    URI uri = request.uri();
    if (uri == null || uri.getScheme() == null || uri.getHost() == null) {
      return null; // The client has its own words for that.
    }
    @SuppressWarnings("unchecked") // The body is only ever handed back to the caller.
    HttpResponse.BodyHandler<Object> handler = (HttpResponse.BodyHandler<Object>) arguments[1];
    JdkRequest operation = new JdkRequest(site, (HttpClient) client, request, handler, async);
    Route route = operation.route(names);
    Rule rule = route.guard == null ? null : route.guard.rule();
    if (!async
        && rule != null
        && operation.isHedgedBy(rule)
        && operation.route(ASYNC).guard == route.guard) {
      return new HedgedSend((HttpClient) client, request, handler);
    }
    return async
        ? Calls.get().async(route, operation, client, arguments)
        : Calls.get().blocking(route, operation, client, arguments);
  }
}
