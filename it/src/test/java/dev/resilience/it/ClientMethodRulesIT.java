package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.sql.SQLException;
import java.util.List;
import legacy.http.JdkHttp;
import legacy.jdbc.HikariPools;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A method rule that names a supported client knows all that an http or jdbc rule knows. */
class ClientMethodRulesIT {
  @AutoClose static final H2 h2 = H2.start();

  @AutoClose
  static final App app =
      App.withRules(
              """
      policies:
        small:
          circuitBreaker: {slidingWindowSize: 4, failureRateThreshold: 100%, waitDurationInOpenState: 1h}
      rules:
        - {name: web, method: java.net.http.HttpClient.send, per: target, policy: small, retry: {waitDuration: 1ms}}
        - {name: database, method: java.sql.Statement.execute*, policy: small}
      """)
          .jars("h2", "hikari6")
          .start();

  @AutoClose final Server server = Server.start();

  @Test
  void sendRetriesAGetButNotAPost() {
    server.on("/get", Reply.status(503), Reply.ok("ok"));
    server.on("/post", Reply.status(503), Reply.ok("ok"));

    assertThat(app.call(JdkHttp.class, "get", server.url("/get")).text()).isEqualTo("200 ok");
    assertThat(app.call(JdkHttp.class, "post", server.url("/post"), "pay").text()).isEqualTo("503");
    assertThat(server.requests("/post")).hasSize(1);
  }

  @Test
  void sendIsJudgedByItsStatus() {
    server.on("/", Reply.status(404));
    app.repeat(6, JdkHttp.class, "get", server.url("/"));
    server.on("/", Reply.status(500));
    app.repeat(6, JdkHttp.class, "get", server.url("/"));

    assertThat(server.requests()).hasSize(6 + 4);
  }

  @Test
  void executeIsJudgedByItsSqlStateAndCountedOnce() {
    String url = h2.url("named");
    String failing = FailingDisk.install(h2, "named");
    Eventually.until(
        "the pool is full", () -> app.call(HikariPools.class, "size", url).number() == 2);

    assertThat(app.repeat(6, HikariPools.class, "execute", url, "select 1 / 0"))
        .extracting(outcome -> outcome.thrown().sqlState())
        .containsOnly("22012");
    List<Outcome> outcomes = app.repeat(6, HikariPools.class, "execute", url, failing);

    assertThat(FailingDisk.reads("named")).isEqualTo(4);
    assertThat(outcomes.get(5).thrown(SQLException.class).message()).contains("circuit is open");
  }
}
