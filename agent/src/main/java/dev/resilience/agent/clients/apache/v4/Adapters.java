package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.ResendGate;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.Arrays;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.client.HttpClient;
import org.apache.http.impl.client.AbstractHttpClient;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Guards a client's {@code doExecute}, and gates the layers below it that send again. */
@SuppressWarnings("deprecation") // Old applications use DefaultHttpClient.
public final class Adapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList(
              "org.apache.http.client.HttpClient",
              "org.apache.http.impl.client.CloseableHttpClient"),
          "execute");

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    if (!HttpClient.class.isAssignableFrom(site.type())) {
      return new ResendGate(
          site.type(), arguments -> ResendingRequest.current(Apache4Request.class));
    }
    return (client, arguments) -> {
      if (client == null || arguments == null || arguments[1] == null) {
        return null;
      }
      HttpRequest request = (HttpRequest) arguments[1];
      Object host =
          arguments[0] != null ? arguments[0] : parameter(client, request, "http.default-host");
      if (host == null) {
        return null; // The client has its own words for that.
      }
      Apache4Request operation =
          new Apache4Request(
              site, (HttpClient) client, (HttpHost) host, request, (HttpContext) arguments[2]);
      return operation.enter(operation.route(NAMES), client, arguments);
    };
  }

  /** The request's, or else the client's. The newer clients throw when asked for theirs. */
  static @Nullable Object parameter(Object client, HttpRequest request, String name) {
    Object own = request.getParams().getParameter(name);
    return own == null && client instanceof AbstractHttpClient
        ? ((AbstractHttpClient) client).getParams().getParameter(name)
        : own;
  }
}
