package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.ResendGate;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Arrays;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.client.HttpClient;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Guards a client's {@code doExecute}, and gates the layers below it that send again. */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList(
              "org.apache.http.client.HttpClient",
              "org.apache.http.impl.client.CloseableHttpClient"),
          "execute");

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    return HttpClient.class.isAssignableFrom(site.type())
        ? Hooks.on((client, arguments) -> guard(site, (HttpClient) client, arguments))
        : ResendGate.of(site.type(), ClassicRequest.class);
  }

  private static @Nullable ResilienceCall guard(Site site, HttpClient client, Object[] arguments) {
    HttpRequest request = (HttpRequest) arguments[1];
    Object host =
        arguments[0] != null || request == null
            ? arguments[0]
            : Apache4Request.parameter(client, request, "http.default-host");
    if (request == null || host == null) {
      return null; // The client refuses such a request with its own exception.
    }
    HttpContext context = (HttpContext) arguments[2];
    ClassicRequest typed = new ClassicRequest(site, client, (HttpHost) host, request, context);
    return HttpCall.guard(typed, NAMES, client, arguments);
  }
}
