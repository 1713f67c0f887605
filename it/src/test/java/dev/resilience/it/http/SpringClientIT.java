package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static legacy.http.Ask.post;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.util.List;
import legacy.http.Ask;
import legacy.http.Driver;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpringClientIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
              rules:
                - {name: queued, http: "POST 127.0.0.1/queued", fallback: [{queue: {directory: queue}}]}
                - {name: shut, http: 127.0.0.1/shut, mode: forcedOpen}
                - {name: body, http: 127.0.0.1/body, circuitBreaker: {slidingWindowSize: 4, minimumNumberOfCalls: 4, waitDurationInOpenState: 1h}}
                - name: all
                  http: "*"
                  retry: {waitDuration: 1ms, budget: false}
                  circuitBreaker: {slidingWindowSize: 4, minimumNumberOfCalls: 4, failureRateThreshold: 100, waitDurationInOpenState: 1h}
              """)
          .classPath(
              CompiledDriver.of(
                  "SpringDriver",
                  "org.springframework:spring-web:6.2.12",
                  "org.springframework:spring-context:6.2.12",
                  "org.eclipse.jetty:jetty-client:12.1.15",
                  "org.apache.httpcomponents.client5:httpclient5:5.5",
                  "org.slf4j:slf4j-nop:2.0.17",
                  "com.fasterxml.jackson.core:jackson-databind:2.19.0"))
          .start();

  @AutoClose final Server server = Server.start();

  private static Outcome send(String factory, Ask ask) {
    return app.call(Driver.class, "send", "legacy.http.SpringDriver$" + factory, ask);
  }

  @ParameterizedTest
  @CsvSource({
    "Jdk, text",
    "Jdk, json",
    "Simple, text",
    "Simple, json",
    "Jetty, text",
    "Jetty, json"
  })
  void aWriteWithAKeyIsSentAgainWhole(String factory, String body) {
    server.on("/a", Reply.status(502), Reply.reset(), Reply.ok("stored"));

    Ask ask = post(server.url("/a"), body).repeated(20_000).header("Idempotency-Key", "k");
    assertThat(send(factory, ask).text()).isEqualTo("200 stored");

    List<Request> requests = server.requests();
    assertThat(requests.get(0).body()).contains(body.repeat(20_000));
    assertThat(requests)
        .hasSize(3)
        .allSatisfy(
            request -> {
              assertThat(request.body()).isEqualTo(requests.get(0).body());
              assertThat(request.header("Content-Type"))
                  .isEqualTo(requests.get(0).header("Content-Type"));
              assertThat(request.header("Idempotency-Key")).isEqualTo("k");
              assertThat(request.header("Content-Length") == null)
                  .isNotEqualTo(request.header("Transfer-Encoding") == null);
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"Jdk", "Simple", "Jetty"})
  void aWriteWithoutAKeyOrFromAStreamIsSentOnce(String factory) {
    server.on("/a", Reply.status(502));
    assertThat(send(factory, post(server.url("/a"), "one")).text()).isEqualTo("502");
    assertThat(
            send(factory, post(server.url("/a"), "two").streamed().header("Idempotency-Key", "k"))
                .text())
        .isEqualTo("502");
    assertThat(server.requests()).extracting(Request::body).containsExactly("one", "two");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Jdk", "Simple"})
  void aWriteWithAKeyIsQueuedAndDelivered(String factory) {
    server.on("/queued", Reply.status(502), Reply.ok("stored"));
    assertThat(
            send(factory, post(server.url("/queued"), "one").header("Idempotency-Key", "k")).text())
        .isEqualTo("202 [queue]");
    try (Server down = Server.start()) {
      down.down();
      assertThat(send(factory, post(down.url("/queued"), "two")).text()).isEqualTo("202 [queue]");
      down.up();
      assertThat(down.awaitRequests("/queued", 1)).extracting(Request::body).containsExactly("two");
    }
    assertThat(server.awaitRequests("/queued", 2))
        .extracting(Request::body)
        .containsExactly("one", "one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Jdk", "Simple", "Jetty"})
  void aRejectedWriteFailsAndLeavesNoThreadWaitingToWriteItsBody(String factory) {
    assertThat(send(factory, post(server.url("/shut"), "one")).thrown().toString())
        .contains("rejected the call");
    assertThat(server.requests()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Jdk", "Simple", "Apache"})
  void bodiesThatHangUntilTheReadTimeoutOpenTheBreakerButAFeedsSilenceDoesNot(String factory) {
    Ask ask = get(server.url("/body")).givenUpAfter(500);
    send(factory, get(server.url("/first")).givenUpAfter(500));
    Reply feed = Reply.ok("data: news").header("Content-Type", "text/event-stream").chunked();
    server.on("/body", feed.stallMidBody(new Gate()));
    send(factory, ask).thrown();

    server.on("/body", Reply.ok("half of a body").stallMidBody(new Gate()));
    send(factory, ask).thrown();
    send(factory, ask).thrown();
    assertThat(server.requests("/body")).hasSize(3);
    app.awaitLog(server.address(), "CLOSED -> OPEN");
  }

  @Test
  void hangsThatTheReadTimeoutCancelsOpenTheBreakerAndAreNotRetried() {
    server.on("/a", Reply.hang());
    Ask ask = get(server.url("/a")).givenUpAfter(400);
    int sent = 0;
    while (sent < 10 && !send("Jdk", ask).thrown().toString().contains("circuit is open")) {
      sent++;
    }
    app.awaitLog(server.address(), "CLOSED -> OPEN");
    assertThat(server.requests()).hasSizeLessThanOrEqualTo(sent);
  }
}
