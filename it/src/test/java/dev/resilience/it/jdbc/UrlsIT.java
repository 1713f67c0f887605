package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.MariaDb;
import legacy.jdbc.AliasDriver;
import legacy.jdbc.Pools;
import legacy.jdbc.Replicas;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rule that names a host covers its statements, whichever URL leads there. */
class UrlsIT {
  private static final String RULES =
      """
      rules:
        - {name: host, jdbc: "127.0.0.1:%d/shop", when: {sql: "select 'by host'"}, mode: forcedOpen}
        - {name: wrapper, jdbc: "jdbc:alias:", when: {sql: "select 'by wrapper'"}, mode: forcedOpen}
      """;

  @AutoClose static MariaDb server;
  @AutoClose static App app;

  @BeforeAll
  static void start() {
    server = MariaDb.start();
    server.createDatabase("shop");
    app =
        Databases.application(RULES.formatted(server.port()), "hikari6")
            .jars("p6spy:p6spy:3.9.1")
            .start();
    app.call(AliasDriver.class, "register", "jdbc:alias:shop", server.url("shop")).value();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql:replication://BOTH",
        "jdbc:mysql:loadbalance://BOTH",
        "jdbc:mariadb:replication://BOTH",
        "jdbc:p6spy:mysql:replication://BOTH",
        "jdbc:alias:shop"
      })
  void statementsOnThePrimaryAndOnAReplicaMeetTheRuleWithAPoolAndWithout(String form) {
    String url =
        form.replace("BOTH", "127.0.0.1:%d,localhost:%<d/shop?user=root".formatted(server.port()));
    assertCovered(url);
    app.call(Pools.class, "open", url, Pools.Kind.HIKARI, 1).value();
    assertCovered(url);
    app.call(Pools.class, "close", url).value();
  }

  private static void assertCovered(String url) {
    for (boolean readOnly : new boolean[] {false, true}) {
      assertThat(app.call(Replicas.class, "execute", url, readOnly, "select 'by host'").rejected())
          .as("rejected, where read-only is %s", readOnly)
          .isTrue();
      assertThat(
              app.call(Replicas.class, "execute", url, readOnly, "select 'by wrapper'").returned())
          .isEqualTo(!url.startsWith("jdbc:alias:"));
    }
  }
}
