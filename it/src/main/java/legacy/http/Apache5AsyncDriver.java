package legacy.http;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.async.methods.AbstractBinResponseConsumer;
import org.apache.hc.client5.http.async.methods.SimpleHttpRequest;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.async.methods.SimpleResponseConsumer;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClientBuilder;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.core5.concurrent.ComplexFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.entity.BasicAsyncEntityProducer;
import org.apache.hc.core5.http.nio.support.AsyncRequestBuilder;

/** Apache HttpClient 5, async. Both the future and the callback have to get the outcome. */
public final class Apache5AsyncDriver extends Driver<CloseableHttpAsyncClient> {
  @Override
  CloseableHttpAsyncClient newClient(Ask ask) {
    HttpAsyncClientBuilder builder =
        HttpAsyncClients.custom()
            .setConnectionManager(
                PoolingAsyncClientConnectionManagerBuilder.create()
                    .setMaxConnTotal(ask.poolSize())
                    .setMaxConnPerRoute(ask.poolSize())
                    .build());
    if (ask.via == Ask.Via.INTERCEPTOR) {
      builder.addRequestInterceptorLast(Apache5Driver.LOGIN);
    }
    CloseableHttpAsyncClient client = builder.setProxy(Apache5Driver.proxy(ask)).build();
    client.start();
    return client;
  }

  @Override
  String send(CloseableHttpAsyncClient client, Ask ask) throws Exception {
    Told told = new Told();
    CompletableFuture<Future<SimpleHttpResponse>> begun = new CompletableFuture<>();
    cancelledBy(ask, () -> ((ComplexFuture<?>) begun.join()).cancel());
    begun.complete(ask.streamed ? stream(client, ask, told) : simple(client, ask, told));
    told.ended.join();
    SimpleHttpResponse response = begun.join().get();
    byte[] body = response.getBodyBytes();
    return answer(
        response.getCode(),
        Apache5Driver.fallback(response),
        body == null ? null : new ByteArrayInputStream(body));
  }

  private static Future<SimpleHttpResponse> simple(
      CloseableHttpAsyncClient client, Ask ask, Told told) {
    SimpleHttpRequest request = SimpleHttpRequest.create(ask.method, URI.create(ask.url));
    ask.headers.forEach(request::addHeader);
    if (ask.body != null) {
      request.setBody(ask.bytes(), ContentType.TEXT_PLAIN);
    }
    return client.execute(request, Apache5Driver.context(ask), told);
  }

  private static Future<SimpleHttpResponse> stream(
      CloseableHttpAsyncClient client, Ask ask, Told told) {
    AsyncRequestBuilder request = AsyncRequestBuilder.create(ask.method).setUri(ask.url);
    request.setEntity(
        new BasicAsyncEntityProducer(ask.bytes(), ContentType.TEXT_PLAIN, true) {
          @Override
          public boolean isRepeatable() {
            return false;
          }
        });
    return client.execute(request.build(), SimpleResponseConsumer.create(), told);
  }

  /**
   * Returns the statuses and the bytes that a streaming consumer is given, and then the outcome.
   */
  public static String download(String url) throws IOException, InterruptedException {
    StringBuilder given = new StringBuilder();
    AbstractBinResponseConsumer<String> consumer =
        new AbstractBinResponseConsumer<String>() {
          @Override
          protected void start(HttpResponse response, ContentType type) {
            given.append(response.getCode()).append(' ');
          }

          @Override
          protected int capacityIncrement() {
            return Integer.MAX_VALUE;
          }

          @Override
          protected void data(ByteBuffer part, boolean isLast) {
            given.append(StandardCharsets.UTF_8.decode(part));
          }

          @Override
          protected String buildResult() {
            return "";
          }

          @Override
          public void releaseResources() {}
        };
    try (CloseableHttpAsyncClient client = HttpAsyncClients.createDefault()) {
      client.start();
      client.execute(AsyncRequestBuilder.get(url).build(), consumer, null).get();
      return given + ", completed";
    } catch (ExecutionException e) {
      return given + ", failed";
    }
  }

  private static final class Told implements FutureCallback<SimpleHttpResponse> {
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    @Override
    public void completed(SimpleHttpResponse response) {
      ended.complete(true);
    }

    @Override
    public void failed(Exception failure) {
      ended.complete(true);
    }

    @Override
    public void cancelled() {
      ended.complete(true);
    }
  }
}
