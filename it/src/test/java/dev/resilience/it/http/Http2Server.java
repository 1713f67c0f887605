package dev.resilience.it.http;

import dev.resilience.it.harness.Eventually;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.Message;
import org.apache.hc.core5.http.URIScheme;
import org.apache.hc.core5.http.impl.bootstrap.HttpAsyncServer;
import org.apache.hc.core5.http.nio.AsyncRequestConsumer;
import org.apache.hc.core5.http.nio.AsyncServerRequestHandler;
import org.apache.hc.core5.http.nio.entity.StringAsyncEntityConsumer;
import org.apache.hc.core5.http.nio.support.AsyncResponseBuilder;
import org.apache.hc.core5.http.nio.support.BasicRequestConsumer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http2.HttpVersionPolicy;
import org.apache.hc.core5.http2.impl.nio.bootstrap.H2ServerBootstrap;
import org.apache.hc.core5.io.CloseMode;

/** HTTP/2 with no TLS. It holds every request until the test answers it. */
final class Http2Server
    implements AsyncServerRequestHandler<Message<HttpRequest, String>>, AutoCloseable {
  final Set<Object> clientSockets = ConcurrentHashMap.newKeySet();

  private final Map<String, Callable<?>> answers = new ConcurrentHashMap<>();
  private final HttpAsyncServer server =
      H2ServerBootstrap.bootstrap()
          .setVersionPolicy(HttpVersionPolicy.FORCE_HTTP_2)
          .setCanonicalHostName("127.0.0.1")
          .register("*", this)
          .create();
  private final int port;

  Http2Server() throws InterruptedException, ExecutionException {
    server.start();
    port =
        ((InetSocketAddress)
                server
                    .listen(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), URIScheme.HTTP)
                    .get()
                    .getAddress())
            .getPort();
  }

  String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  Callable<?> awaitRequest(String path) {
    Eventually.until("a request for " + path, () -> answers.containsKey(path));
    return answers.get(path);
  }

  @Override
  public AsyncRequestConsumer<Message<HttpRequest, String>> prepare(
      HttpRequest request, EntityDetails entity, HttpContext context) {
    return new BasicRequestConsumer<>(new StringAsyncEntityConsumer());
  }

  @Override
  public void handle(
      Message<HttpRequest, String> request, ResponseTrigger trigger, HttpContext context) {
    clientSockets.add(HttpCoreContext.adapt(context).getEndpointDetails().getRemoteAddress());
    answers.put(
        request.getHead().getPath(),
        () -> {
          trigger.submitResponse(AsyncResponseBuilder.create(200).setEntity("ok").build(), context);
          return null;
        });
  }

  @Override
  public void close() {
    server.close(CloseMode.IMMEDIATE);
  }
}
