package legacy.hunt.http;

import legacy.hunt.run.Threads;
import org.apache.hc.client5.http.async.methods.SimpleHttpRequest;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;

/** Apache HttpClient 5, async, which all runs share. */
final class Apache5AsyncSender implements Sender {
  private static final CloseableHttpAsyncClient CLIENT =
      HttpAsyncClients.custom()
          .setConnectionManager(
              PoolingAsyncClientConnectionManagerBuilder.create()
                  .setMaxConnPerRoute(POOL_SIZE)
                  .setMaxConnTotal(500)
                  .build())
          .disableAutomaticRetries()
          .build();

  static {
    CLIENT.start();
  }

  @Override
  public Response send(Request request) throws Exception {
    SimpleHttpRequest message = SimpleHttpRequest.create(request.method, request.uri);
    request.headers.forEach(message::addHeader);
    if (request.body != null) {
      message.setBody(request.body, ContentType.TEXT_PLAIN);
    }
    SimpleHttpResponse response = Threads.await(CLIENT.execute(message, null));
    return new Response(
        response.getCode(),
        response.containsHeader(Response.FALLBACK_HEADER),
        response.getBodyText());
  }
}
