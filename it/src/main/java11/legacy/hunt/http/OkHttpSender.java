package legacy.hunt.http;

import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import legacy.hunt.run.Threads;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;

/** OkHttp, with a connection pool for each run. */
final class OkHttpSender implements Sender {
  private static final OkHttpClient SHARED =
      new OkHttpClient.Builder()
          .retryOnConnectionFailure(false)
          .connectTimeout(Duration.ZERO)
          .readTimeout(Duration.ZERO)
          .writeTimeout(Duration.ZERO)
          .build();

  static {
    SHARED.dispatcher().setMaxRequests(500);
    SHARED.dispatcher().setMaxRequestsPerHost(500);
  }

  private final ConnectionPool pool = new ConnectionPool();
  private final OkHttpClient client = SHARED.newBuilder().connectionPool(pool).build();
  private final boolean enqueues;

  OkHttpSender(boolean enqueues) {
    this.enqueues = enqueues;
  }

  @Override
  public Response send(Request request) throws Exception {
    var builder = new okhttp3.Request.Builder().url(request.uri.toString());
    request.headers.forEach(builder::header);
    if (request.body != null) {
      builder.method(request.method, RequestBody.create(null, request.body));
    }
    Call call = client.newCall(builder.build());
    return enqueues ? Threads.await(enqueue(call)) : read(call.execute());
  }

  private static Future<Response> enqueue(Call call) {
    CompletableFuture<Response> outcome = new CompletableFuture<>();
    call.enqueue(
        new Callback() {
          @Override
          public void onResponse(Call same, okhttp3.Response response) {
            try {
              outcome.complete(read(response));
            } catch (IOException failure) {
              onFailure(same, failure);
            }
          }

          @Override
          public void onFailure(Call same, IOException failure) {
            outcome.completeExceptionally(failure);
          }
        });
    return outcome;
  }

  private static Response read(okhttp3.Response response) throws IOException {
    return Response.read(
        response.code(),
        response.header(Response.FALLBACK_HEADER) != null,
        Objects.requireNonNull(response.body()).byteStream());
  }

  @Override
  public int lent() {
    return pool.connectionCount() - pool.idleConnectionCount();
  }

  @Override
  public void close() {
    pool.evictAll();
  }
}
