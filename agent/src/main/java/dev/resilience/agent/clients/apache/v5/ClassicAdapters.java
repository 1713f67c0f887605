package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.apache.ResendGate;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import org.apache.hc.client5.http.impl.classic.CloseableHttpResponse;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;

/** Guards a classic client's {@code doExecute}, and gates the layer below it that sends again. */
public final class ClassicAdapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList(
              "org.apache.hc.client5.http.classic.HttpClient",
              "org.apache.hc.client5.http.impl.classic.CloseableHttpClient"),
          "execute");

  /** Public only in later versions. */
  private final MethodHandle adapt;

  public ClassicAdapters() throws ReflectiveOperationException {
    adapt =
        Access.lookup()
            .findStatic(
                CloseableHttpResponse.class,
                "adapt",
                MethodType.methodType(CloseableHttpResponse.class, ClassicHttpResponse.class));
  }

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    if (site.name().equals("lease")) {
      return (pool, arguments) -> {
        ClassicRequest request = ResendingRequest.current(ClassicRequest.class);
        return request != null && request.isControlled() ? request.new Leasing() : null;
      };
    }
    if (!site.name().equals("doExecute")) {
      return new ResendGate(
          site.type(), arguments -> ResendingRequest.current(ClassicRequest.class));
    }
    return (client, arguments) -> {
      if (client == null || arguments == null || arguments[1] == null) {
        return null;
      }
      ClassicHttpRequest request = (ClassicHttpRequest) arguments[1];
      RequestLine line = Apache5Request.lineOf((HttpHost) arguments[0], request);
      if (line == null) {
        return null;
      }
      ClassicRequest operation =
          new ClassicRequest(
              site,
              line,
              client,
              (HttpHost) arguments[0],
              request,
              (HttpContext) arguments[2],
              adapt);
      return operation.enter(operation.route(NAMES), client, arguments);
    };
  }
}
