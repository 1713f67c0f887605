package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.resilience.it.harness.Eventually;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * A connection that speaks WebDriver BiDi, which both Chromium's driver and Firefox itself offer.
 */
final class Bidi implements WebSocket.Listener {
  /** The parameters of each event that the browser has sent. */
  final List<JsonNode> events = new CopyOnWriteArrayList<>();

  private final Map<Integer, CompletableFuture<JsonNode>> awaited = new ConcurrentHashMap<>();
  private final StringBuilder received = new StringBuilder();
  private final WebSocket socket;
  private int lastId;

  Bidi(String url) {
    socket =
        HttpClient.newHttpClient().newWebSocketBuilder().buildAsync(URI.create(url), this).join();
  }

  /** Sends a command, and returns its result. */
  JsonNode send(String method, Map<String, ?> parameters) {
    CompletableFuture<JsonNode> answer = new CompletableFuture<>();
    awaited.put(++lastId, answer);
    Map<String, ?> command = Map.of("id", lastId, "method", method, "params", parameters);
    socket.sendText(Web.JSON.valueToTree(command).toString(), true).join();
    JsonNode message = answer.orTimeout(Eventually.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    assertThat(message.get("type").asText()).as("%s gave %s", method, message).isEqualTo("success");
    return message.get("result");
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean isLast) {
    received.append(part);
    if (isLast) {
      JsonNode message = Web.parse(received.toString());
      received.setLength(0);
      if (message.hasNonNull("id")) {
        awaited.remove(message.get("id").asInt()).complete(message);
      } else {
        events.add(message.get("params"));
      }
    }
    from.request(1);
    return null;
  }
}
