package legacy.http;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The JDK's WebSocket client. */
public final class JdkWebSocket {
  private JdkWebSocket() {}

  public static String firstMessage(String url) throws Exception {
    CompletableFuture<String> message = new CompletableFuture<>();
    WebSocket.Listener listener =
        new WebSocket.Listener() {
          @Override
          public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
            message.complete(text.toString());
            return message;
          }
        };
    HttpClient.newHttpClient().newWebSocketBuilder().buildAsync(URI.create(url), listener).get();
    return message.get();
  }
}
