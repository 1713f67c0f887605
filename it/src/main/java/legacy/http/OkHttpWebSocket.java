package legacy.http;

import java.util.concurrent.CompletableFuture;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import org.jspecify.annotations.Nullable;

/** OkHttp's WebSocket client. */
public final class OkHttpWebSocket {
  private OkHttpWebSocket() {}

  public static String firstMessage(String url) throws Exception {
    CompletableFuture<String> message = new CompletableFuture<>();
    new OkHttpClient()
        .newWebSocket(
            new Request.Builder().url(url).build(),
            new WebSocketListener() {
              @Override
              public void onMessage(WebSocket socket, String text) {
                message.complete(text);
              }

              @Override
              public void onFailure(
                  WebSocket socket, Throwable failure, @Nullable Response response) {
                message.completeExceptionally(failure);
              }
            });
    return message.get();
  }
}
