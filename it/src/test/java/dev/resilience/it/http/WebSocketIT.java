package dev.resilience.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import legacy.http.JdkWebSocket;
import legacy.http.OkHttpWebSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A WebSocket's handshake is an HTTP request whose caller needs the client's own response. */
class WebSocketIT {
  private static final String RULES =
      """
      rules:
        - name: all
          http: "*"
          timeout: 1h
          idleTimeout: 1h
          retry: {waitDuration: 1ms}
          hedge: {delay: 1h}
          fallback: [{lastGood: {}}, {response: {status: 200}}]
      """;

  @ParameterizedTest
  @ValueSource(ints = {11, 17})
  void theJdksWebSocketGetsItsFirstMessage(int jdk) {
    assertConnects(App.withRules(RULES).jdk(jdk), JdkWebSocket.class);
  }

  @Test
  void okHttpsWebSocketGetsItsFirstMessage() {
    assertConnects(App.withRules(RULES).jars("okhttp4"), OkHttpWebSocket.class);
  }

  private static void assertConnects(Launch launch, Class<?> client) {
    try (Server server = Server.start();
        App app = launch.start()) {
      server.on(
          "/chat",
          request ->
              server.requests().size() == 1
                  ? Reply.status(503)
                  : Reply.webSocket(request, "hello"));
      assertThat(app.call(client, "firstMessage", "ws://" + server.address() + "/chat").text())
          .isEqualTo("hello");
    }
  }
}
