package legacy.hunt.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.http.client.methods.CloseableHttpResponse;
import org.apache.http.client.methods.RequestBuilder;
import org.apache.http.config.RegistryBuilder;
import org.apache.http.conn.socket.ConnectionSocketFactory;
import org.apache.http.conn.socket.PlainConnectionSocketFactory;
import org.apache.http.entity.StringEntity;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.conn.PoolingHttpClientConnectionManager;

/** Apache HttpClient 4, without TLS, which would be costly to set up for each run. */
final class Apache4Sender implements Sender {
  private final PoolingHttpClientConnectionManager pool =
      new PoolingHttpClientConnectionManager(
          RegistryBuilder.<ConnectionSocketFactory>create()
              .register("http", PlainConnectionSocketFactory.INSTANCE)
              .build());
  private final CloseableHttpClient client =
      HttpClients.custom().setConnectionManager(pool).disableAutomaticRetries().build();

  Apache4Sender() {
    pool.setDefaultMaxPerRoute(POOL_SIZE);
  }

  @Override
  public Response send(Request request) throws IOException {
    RequestBuilder builder = RequestBuilder.create(request.method).setUri(request.uri);
    request.headers.forEach(builder::addHeader);
    if (request.body != null) {
      builder.setEntity(new StringEntity(request.body, UTF_8));
    }
    try (CloseableHttpResponse response = client.execute(builder.build())) {
      return Response.read(
          response.getStatusLine().getStatusCode(),
          response.containsHeader(Response.FALLBACK_HEADER),
          response.getEntity() == null ? null : response.getEntity().getContent());
    }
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
