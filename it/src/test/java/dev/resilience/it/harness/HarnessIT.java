package dev.resilience.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import legacy.http.JdkHttp;
import legacy.jdbc.Sql;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The harness itself, with no agent: the other tests are only as good as these tools. */
class HarnessIT {
  @AutoClose static final Server server = Server.start();
  @AutoClose static final App app = App.plain().jars("h2").trustingTestKey().start();

  @Test
  void repliesComeInTurnAndRequestsAreRecorded() {
    server.on("/turns", Reply.status(503), Reply.ok("fine").chunked());

    assertThat(app.repeat(3, JdkHttp.class, "post", server.url("/turns?q=1"), "hello"))
        .extracting(Outcome::text)
        .containsExactly("503", "200 fine", "200 fine");
    assertThat(server.requests("/turns"))
        .extracting(Request::body)
        .containsExactly("hello", "hello", "hello");
    assertThat(server.peakConcurrency("/turns")).isOne();
  }

  @Test
  void aGateHoldsRepliesAndAClientThatLeavesIsNoticed() {
    Gate gate = new Gate();
    server.on("/held", Reply.ok("late").after(gate));
    List<Running> calls = app.startMany(3, JdkHttp.class, "get", server.url("/held"));
    server.awaitRequests("/held", 3);

    calls.get(0).interrupt();
    calls.get(0).await().thrown(InterruptedException.class);
    Eventually.until("the client has left", () -> server.inFlight("/held") == 2);
    gate.open();

    assertThat(calls.get(1).await().text()).isEqualTo("200 late");
    assertThat(server.peakConcurrency("/held")).isEqualTo(3);
  }

  @Test
  void brokenRepliesReachTheClientAsIoErrors() {
    server.on("/broken", Reply.reset(), Reply.hangUp(), Reply.ok("0123456789").cutMidBody());

    assertThat(app.repeat(3, JdkHttp.class, "post", server.url("/broken"), "x"))
        .allMatch(outcome -> outcome.thrown().is(IOException.class));
  }

  @Test
  void anHttpsServerGoesDownAndComesUpOnItsPort() {
    try (Server secure = Server.startHttps()) {
      secure.down();
      app.call(JdkHttp.class, "get", secure.url("/")).thrown(ConnectException.class);
      secure.up();
      Gate gate = new Gate();
      secure.on("/", Reply.ok("0123456789").stallMidBody(gate));
      Running call = app.start(JdkHttp.class, "get", secure.url("/"));
      secure.awaitRequests("/", 1);
      gate.open();
      assertThat(call.await().text()).isEqualTo("200 0123456789");
    }
  }

  @Test
  void aRelayGoesSilentResumesAndRefuses() {
    try (H2 h2 = H2.start();
        Relay relay = Relay.to(h2.port())) {
      String url = h2.url("relayed", relay);
      relay.silence();
      Running call = app.start(Sql.class, "execute", url, "create table t as select 7");
      Eventually.until("it connects", () -> relay.openConnections() == 1);
      assertThat(call.isDone()).isFalse();
      relay.resume();
      call.await().value();
      assertThat(h2.number("relayed", "select * from t")).isEqualTo(7);

      relay.down();
      assertThat(app.call(Sql.class, "execute", url, "select 1").thrown().sqlState())
          .isEqualTo("90067");
    }
  }

  @Test
  void threadsAndSocketsAreCounted() {
    assertThat(app.threads()).contains("main");
    assertThat(app.openSockets()).isPositive();
  }

  @Test
  void aJvmWarningFailsTheTest() {
    Jvm jvm = App.plain().flags("-Xverify:none").run("-version");
    jvm.awaitExit();

    assertThatThrownBy(jvm::close).hasMessageContaining("VM warning");
  }

  @Test
  void anAgentFaultInALogFileFailsTheTest() {
    Jvm jvm = App.plain().file("agent.log", "ERROR [resilience] agent fault in x").run("-version");

    assertThatThrownBy(jvm::close).hasMessageContaining("agent fault in x");
  }
}
