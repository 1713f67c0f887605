package dev.resilience.agent.clients.apache.v3;

import dev.resilience.agent.clients.apache.ResendGate;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.util.Collections;
import org.apache.commons.httpclient.DefaultHttpMethodRetryHandler;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpMethod;
import org.apache.commons.httpclient.HttpMethodBase;
import org.apache.commons.httpclient.HttpMethodRetryHandler;
import org.apache.commons.httpclient.HttpState;
import org.apache.commons.httpclient.params.HttpMethodParams;
import org.jspecify.annotations.Nullable;

/** Guards {@code executeMethod}, and gates the director's re-sends. */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(
          Collections.singletonList("org.apache.commons.httpclient.HttpClient"), "executeMethod");

  private final Internals internals = new Internals();

  public Adapters() throws ReflectiveOperationException {}

  @Override
  public Adapter create(Site site) {
    if (site.name().equals("executeWithRetry")) {
      return (director, arguments) -> {
        Apache3Request request = ResendingRequest.current(Apache3Request.class);
        return request != null
                && arguments != null
                && request.method == arguments[0]
                && request.isControlled()
            ? new Gate(request)
            : null;
      };
    }
    return (receiver, arguments) -> {
      if (receiver == null || arguments == null || !(arguments[1] instanceof HttpMethodBase)) {
        return null;
      }
      HttpClient client = (HttpClient) receiver;
      HttpMethodBase method = (HttpMethodBase) arguments[1];
      HostConfiguration host =
          arguments[0] != null ? (HostConfiguration) arguments[0] : client.getHostConfiguration();
      RequestLine line = internals.lineOf(method, host);
      if (line == null) {
        return null; // The client has its own words for that.
      }
      Apache3Request request =
          new Apache3Request(site, line, internals, client, host, method, (HttpState) arguments[2]);
      return request.enter(request.route(NAMES), client, arguments);
    };
  }

  /** Stands before the method's retry handler while the director runs. */
  private static final class Gate extends ResilienceCall implements HttpMethodRetryHandler {
    private static final String HANDLER = HttpMethodParams.RETRY_HANDLER;

    private final Apache3Request request;
    private final @Nullable Object local;
    private final HttpMethodRetryHandler own;

    Gate(Apache3Request request) {
      HttpMethodParams params = request.method.getParams();
      Object handler = params.getParameter(HANDLER);
      this.request = request;
      this.local = params.isParameterSetLocally(HANDLER) ? handler : null;
      this.own =
          handler != null ? (HttpMethodRetryHandler) handler : new DefaultHttpMethodRetryHandler();
      params.setParameter(HANDLER, this);
    }

    @Override
    public boolean retryMethod(HttpMethod method, IOException failure, int count) {
      return ResendGate.mayAsk(request, failure)
          && own.retryMethod(method, failure, count)
          && request.allowResend();
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      request.method.getParams().setParameter(HANDLER, local);
      return KEEP;
    }
  }
}
