package dev.resilience.it.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** WireMock as a reverse proxy. Its jar has Apache HttpClient 5 under another package name. */
class WireMockIT {
  private static final Pattern PORT = Pattern.compile("(?m)^port: +(\\d+)\\R");
  private static final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AutoClose static final Server backend = Server.start();
  @AutoClose static final Jvm plain = proxy(App.plain());

  @AutoClose
  static final Jvm guarded =
      proxy(
          App.withRules(
              """
              rules:
                - name: reports
                  http: GET 127.0.0.1/reports
                  timeout: 500ms
                  fallback: [{response: {body: "[]"}}]
                - {name: backend, http: "*", circuitBreaker: true, retry: true, timeout: 1m}
              """));

  @Test
  void aHealthyBackendGetsTheSameRequestsAndGivesTheSameAnswers() {
    backend.on("/echo", request -> Reply.status(201).body("got " + request.body()));
    backend.on("/missing", Reply.status(404).body("no"));

    for (Jvm proxy : new Jvm[] {plain, guarded}) {
      assertThat(send(proxy, "POST", "/echo", "tea").join()).isEqualTo("201 got tea");
      assertThat(send(proxy, "GET", "/missing", "").join()).isEqualTo("404 no");
    }
    assertThat(backend.requests("/echo"))
        .extracting(Request::headers)
        .hasSize(2)
        .containsOnly(backend.requests("/echo").get(0).headers());
  }

  @Test
  void aFailedReadIsSentAgainOnlyWithTheAgent() {
    backend.on("/flaky", Reply.status(502), Reply.status(502), Reply.reset(), Reply.ok("well"));

    assertThat(send(plain, "GET", "/flaky", "").join()).startsWith("502");
    assertThat(send(guarded, "GET", "/flaky", "").join()).isEqualTo("200 well");
  }

  @Test
  void aFailedWriteIsNotSentAgain() {
    backend.on("/charge", Reply.status(502), Reply.ok("charged twice"));

    assertThat(send(guarded, "POST", "/charge", "5").join()).startsWith("502");
    assertThat(backend.requests("/charge")).hasSize(1);
  }

  @Test
  void aHangGetsTheFallbackWhileThePlainProxyStillWaits() {
    backend.on("/reports", Reply.hang());
    CompletableFuture<String> stuck = send(plain, "GET", "/reports", "");
    backend.awaitRequests("/reports", 1);

    assertThat(send(guarded, "GET", "/reports", "").join()).isEqualTo("200 []");
    Eventually.until("the agent has hung up", () -> backend.inFlight("/reports") == 1);
    assertThat(stuck).isNotDone();
    backend.resetConnections();
  }

  private static Jvm proxy(Launch launch) {
    return launch
        .jars("org.wiremock:wiremock-standalone:3.13.1")
        .run(
            "wiremock.Run",
            "--bind-address=127.0.0.1",
            "--port=0",
            "--disable-banner",
            "--proxy-all=" + backend.url(""));
  }

  private static CompletableFuture<String> send(
      Jvm proxy, String method, String path, String body) {
    Eventually.until("WireMock listens", () -> PORT.matcher(proxy.stdout()).find());
    String port = PORT.matcher(proxy.stdout()).results().findFirst().orElseThrow().group(1);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .timeout(Eventually.PATIENCE)
            .build();
    return client
        .sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .thenApply(response -> response.statusCode() + " " + response.body());
  }
}
