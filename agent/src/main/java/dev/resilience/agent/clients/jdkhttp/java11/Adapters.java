package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Guards {@code send} and {@code sendAsync}, and follows the client's exchange for each attempt.
 */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames SEND = new ApiNames(List.of("java.net.http.HttpClient"), "send");
  private static final ApiNames ASYNC =
      new ApiNames(List.of("java.net.http.HttpClient"), "sendAsync");

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    Subscribers.initialize();
    switch (site.name()) {
      case "responseAsync":
        return exchangeStart(site);
      case "retryOnFailure":
        return Hooks.on(Adapters::failed);
      default:
        boolean async = site.name().equals("sendAsync");
        return Hooks.on((client, arguments) -> guard(site, (HttpClient) client, arguments, async));
    }
  }

  /** Runs for every request, so it takes no arguments and finds its field only once. */
  private static ReceiverAdapter exchangeStart(Site site) throws ReflectiveOperationException {
    PrivateField<Object> responseHandler = new PrivateField<>(site.type(), "responseHandler");
    return exchange -> {
      Object handler = responseHandler.get(exchange);
      return handler instanceof Attempt ? ((Attempt) handler).runsOn(exchange) : null;
    };
  }

  private static @Nullable ResilienceCall failed(Object exchange, Object[] arguments) {
    Object handler = Fields.read(exchange, "responseHandler");
    if (handler instanceof Attempt) {
      ((Attempt) handler).failed(exchange, arguments[0]);
    }
    return null;
  }

  private static @Nullable ResilienceCall guard(
      Site site, HttpClient client, Object[] arguments, boolean async) {
    HttpRequest request = (HttpRequest) arguments[0];
    @SuppressWarnings("unchecked") // The body is only ever handed back to the caller.
    BodyHandler<Object> handler = (BodyHandler<Object>) arguments[1];
    URI uri = request == null || handler == null ? null : request.uri();
    if (uri == null || uri.getScheme() == null || uri.getHost() == null) {
      return null; // The client reports such arguments itself.
    }
    JdkRequest.Call call = new JdkRequest(site, client, request, handler, async).call;
    Route route = call.route(async ? ASYNC : SEND);
    if (async) {
      return Calls.get().async(route, call, client, arguments);
    }
    boolean isHedged =
        route.guard != null
            && call.isHedgedBy(route.guard.rule())
            && call.route(ASYNC).guard == route.guard;
    return isHedged
        ? new Instead(() -> sendHedged(client, request, handler))
        : Calls.get().blocking(route, call, client, arguments);
  }

  /** Runs {@code send} as {@code sendAsync}, whose attempts can overlap, and waits for it. */
  private static Object sendHedged(HttpClient client, HttpRequest request, BodyHandler<?> handler)
      throws Exception {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Future<?> response = client.sendAsync(request, handler);
    try {
      return response.get();
    } catch (InterruptedException e) {
      response.cancel(true);
      throw e;
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      boolean passes =
          cause instanceof IOException
              || cause instanceof IllegalArgumentException
              || cause instanceof SecurityException;
      throw passes ? (Exception) cause : new IOException(cause.getMessage(), cause);
    }
  }
}
