package dev.resilience.agent.clients.apache.v3;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.Sends;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Arrays;
import org.apache.commons.httpclient.DefaultHttpMethodRetryHandler;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpMethodBase;
import org.apache.commons.httpclient.HttpMethodRetryHandler;
import org.apache.commons.httpclient.HttpState;
import org.apache.commons.httpclient.params.HttpMethodParams;
import org.jspecify.annotations.Nullable;

/** Guards {@code executeMethod}, and gates the director's re-sends. */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(Arrays.asList("org.apache.commons.httpclient.HttpClient"), "executeMethod");
  private static final String HANDLER = HttpMethodParams.RETRY_HANDLER;

  private final Internals internals = new Internals();

  public Adapters() throws ReflectiveOperationException {}

  @Override
  public Adapter create(Site site) {
    return site.name().equals("executeWithRetry")
        ? Hooks.inRequest(Apache3Request.class, Adapters::gate)
        : Hooks.on((client, arguments) -> guard(site, (HttpClient) client, arguments));
  }

  private @Nullable ResilienceCall guard(Site site, HttpClient client, Object[] arguments) {
    if (!(arguments[1] instanceof HttpMethodBase)) {
      return null;
    }
    HttpMethodBase method = (HttpMethodBase) arguments[1];
    HostConfiguration host =
        arguments[0] != null ? (HostConfiguration) arguments[0] : client.getHostConfiguration();
    RequestLine line = internals.lineOf(method, host);
    if (line == null) {
      return null; // The client refuses a request without a host with its own exception.
    }
    HttpState state = arguments[2] != null ? (HttpState) arguments[2] : client.getState();
    Apache3Request request = new Apache3Request(site, line, internals, client, host, method, state);
    return HttpCall.guard(request, NAMES, client, arguments);
  }

  /** Stands before the method's retry handler while the director runs. */
  private static @Nullable ResilienceCall gate(Apache3Request request, Object[] arguments) {
    Sends sends = request.sends;
    if (request.method != arguments[0] || !sends.areControlled()) {
      return null;
    }
    HttpMethodParams params = request.method.getParams();
    Object handler = params.getParameter(HANDLER);
    Object local = params.isParameterSetLocally(HANDLER) ? handler : null;
    HttpMethodRetryHandler own =
        handler != null ? (HttpMethodRetryHandler) handler : new DefaultHttpMethodRetryHandler();
    HttpMethodRetryHandler gated =
        (method, failure, count) ->
            sends.mayAskStrategy(failure)
                && own.retryMethod(method, failure, count)
                && sends.allowResend();
    params.setParameter(HANDLER, gated);
    return new OnExit(null, (result, thrown) -> params.setParameter(HANDLER, local));
  }
}
