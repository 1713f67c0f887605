package legacy.hunt.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.socket.ConnectionSocketFactory;
import org.apache.hc.client5.http.socket.PlainConnectionSocketFactory;
import org.apache.hc.core5.http.config.RegistryBuilder;
import org.apache.hc.core5.http.io.entity.StringEntity;

/** Apache HttpClient 5, classic, through a response handler and without TLS. */
final class Apache5Sender implements Sender {
  private final PoolingHttpClientConnectionManager pool =
      new PoolingHttpClientConnectionManager(
          RegistryBuilder.<ConnectionSocketFactory>create()
              .register("http", PlainConnectionSocketFactory.INSTANCE)
              .build());
  private final CloseableHttpClient client =
      HttpClients.custom().setConnectionManager(pool).disableAutomaticRetries().build();

  Apache5Sender() {
    pool.setDefaultMaxPerRoute(POOL_SIZE);
  }

  @Override
  public Response send(Request request) throws IOException {
    HttpUriRequestBase message = new HttpUriRequestBase(request.method, request.uri);
    request.headers.forEach(message::addHeader);
    if (request.body != null) {
      message.setEntity(new StringEntity(request.body, UTF_8));
    }
    return client.execute(
        message,
        response ->
            Response.read(
                response.getCode(),
                response.containsHeader(Response.FALLBACK_HEADER),
                response.getEntity() == null ? null : response.getEntity().getContent()));
  }

  @Override
  public int lent() {
    return pool.getTotalStats().getLeased();
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
