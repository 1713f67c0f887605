package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import legacy.http.JdkHttp;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpBulkheadIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
      rules:
        - {name: patient, http: 127.0.0.1/patient, bulkhead: {maxConcurrentCalls: 5, maxWaitDuration: 80s}}
        - {name: web, http: "*", bulkhead: {maxConcurrentCalls: 5}}
      """)
          .start();

  @AutoClose final Server server = Server.start();

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void aBulkheadOfFiveNeverLetsASixthCallIn(String get) {
    assertExactlyFiveGetIn(get);
  }

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void callsThatMayWaitAllPassFiveAtATime(String get) {
    Gate gate = new Gate();
    server.on("/patient", Reply.ok("ok").after(gate).after(Duration.ofMillis(20)));
    List<Running> calls = app.startMany(30, JdkHttp.class, get, server.url("/patient"));
    server.awaitRequests("/patient", 5);
    gate.open();

    assertThat(calls).extracting(call -> call.await().text()).containsOnly("200 ok");
    assertThat(server.peakConcurrency()).isEqualTo(5);
  }

  @Test
  void everyPermitIsBackAfterAnyMixOfOutcomes() {
    List<Reply> replies =
        List.of(
            Reply.ok("ok"),
            Reply.status(404),
            Reply.status(503),
            Reply.reset(),
            Reply.hangUp(),
            Reply.ok("0123456789").cutMidBody());
    for (Reply reply : replies) {
      server.on("/mix", reply);
      for (String get : List.of("get", "getAsync")) {
        app.startMany(8, JdkHttp.class, get, server.url("/mix")).forEach(Running::await);
      }
    }
    server.on("/hang", Reply.hang());
    Running interrupted = app.start(JdkHttp.class, "get", server.url("/hang"));
    app.call(JdkHttp.class, "begin", server.url("/hang")).value();
    server.awaitRequests("/hang", 2);
    interrupted.interrupt();
    interrupted.await().thrown(InterruptedException.class);
    app.call(JdkHttp.class, "cancel", server.url("/hang")).value();
    Eventually.until("both have left", () -> server.inFlight("/hang") == 0);
    server.down();
    app.call(JdkHttp.class, "get", server.url("/mix")).thrown(IOException.class);
    server.up();

    assertExactlyFiveGetIn("get");
  }

  private void assertExactlyFiveGetIn(String get) {
    Gate gate = new Gate();
    server.on("/held", Reply.ok("ok").after(gate));
    List<Running> calls = app.startMany(20, JdkHttp.class, get, server.url("/held"));
    Eventually.until(
        "each call is rejected or has arrived",
        () -> calls.stream().filter(Running::isDone).count() + server.inFlight("/held") == 20);
    gate.open();

    assertThat(calls)
        .map(Running::await)
        .filteredOn(Outcome::rejected)
        .hasSize(15)
        .allMatch(outcome -> outcome.thrown(IOException.class).message().contains("bulkhead"));
    assertThat(server.requests("/held")).hasSize(5);
  }
}
