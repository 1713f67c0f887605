package dev.resilience.agent.clients.servlet;

import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands a request to its guards, at the first filter chain or servlet that it meets. */
final class ServletAdapter implements Adapter {
  /** Tells that a request has passed, should a filter continue the chain on another thread. */
  private static final String PASSED = "dev.resilience.inbound";

  /** This is set while a thread serves a request, so that the rest of its chain is cheap. */
  private static final ThreadLocal<Boolean> SERVING = new ThreadLocal<>();

  private final Site site;
  private final ServletApi api;

  private ServletAdapter(Site site, ServletApi api) {
    this.site = site;
    this.api = api;
  }

  static Adapter of(Site site) {
    try {
      // A web application may bundle an API of its own, so the method's own types decide.
      Class<?> request = site.methodType().parameterType(0);
      String apiPackage = request.getName().replace("ServletRequest", "");
      return new ServletAdapter(site, new ServletApi(request.getClassLoader(), apiPackage));
    } catch (ReflectiveOperationException tooOld) {
      return TypedAdapters.leaveAlone(site, "the Servlet API", "3.0 or later is needed");
    }
  }

  @Override
  public boolean changesItsWants() {
    return true;
  }

  @Override
  public boolean wantsArguments() {
    return SERVING.get() == null;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (arguments == null || SERVING.get() != null) {
      return null;
    }
    Object request = arguments[0];
    Object response = arguments[1];
    if (request == null || response == null || !api.isFromClient(request, response)) {
      return null;
    }
    Serving serving = new Serving(new ServedRequest(site, api, request, response));
    if (api.request.call(request, "getAttribute", PASSED) == null) {
      List<Route> routes = routes(request);
      if (!routes.isEmpty()) {
        api.request.call(request, "setAttribute", PASSED, true);
        serving.pass(routes);
      }
    }
    SERVING.set(true);
    return serving;
  }

  private List<Route> routes(Object request) {
    InboundRules rules = site.rulebook.current().derive(InboundRules.class, InboundRules::new);
    List<Route> routes = new ArrayList<>(1);
    String method = api.request.text(request, "getMethod");
    String uri = api.request.text(request, "getRequestURI");
    for (String path : RequestPaths.of(api.mappedPath(request), uri)) {
      Route route =
          rules.route(method, path, name -> (String) api.request.call(request, "getHeader", name));
      if (!route.isEmpty()) {
        routes.add(route);
      }
    }
    return routes;
  }

  /** The outermost chain or servlet of one request. */
  private static final class Serving extends ResilienceCall {
    private final ServedRequest request;
    private final List<ResilienceCall> guarded = new ArrayList<>(1);

    Serving(ServedRequest request) {
      this.request = request;
    }

    void pass(List<Route> routes) {
      for (Route route : routes) {
        ResilienceCall call = skip ? null : Calls.get().blocking(route, request, null, null);
        if (call != null) {
          guarded.add(call);
          skip = call.skip;
        }
      }
    }

    /** No policy of an inbound rule repeats the body or replaces its outcome. */
    @Override
    public @Nullable Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments)
        throws Throwable {
      SERVING.remove();
      for (int i = guarded.size() - 1; i >= 0; i--) {
        guarded.get(i).left = true;
        guarded.get(i).exit(null, thrown, arguments);
      }
      request.awaitCompletion();
      return skip ? null : KEEP;
    }
  }
}
