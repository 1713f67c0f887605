package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.ops.Cli;
import java.util.List;
import legacy.jdbc.PoolsWithoutUrl;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** How a database behind a real pool is listed. */
class PoolRowsIT {
  private static final String FILE = "admin: {port: 0}\nrules: [%s{name: all, jdbc: '*', %s}]";
  private static final String BREAKER =
      "circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}";
  private static final String DRILL = BREAKER + ", inject: {exception: java.sql.SQLException}";

  @AutoClose private final H2 h2 = H2.start();
  @AutoClose private final Relay relay = Relay.to(h2.port());

  @AutoClose
  private final App app = App.withRules(FILE.formatted("", DRILL)).jars("h2", "hikari6").start();

  @Test
  void aDatabaseHasOneRowUnderItsOwnNameAlsoAfterAReloadGivesItToAnotherRule() throws Exception {
    String url = h2.url("orders", relay);
    app.call(PoolsWithoutUrl.class, "open", url).value();
    app.repeat(4, PoolsWithoutUrl.class, "execute", url, "select 1");
    assertListedOnce("all", "OPEN");

    String own = "{name: orders, jdbc: '" + relay.address() + "', " + BREAKER + "}, ";
    app.rewriteRules(FILE.formatted(own, DRILL));
    app.awaitLog("reloaded");
    app.call(PoolsWithoutUrl.class, "execute", url, "select 1").value();
    assertListedOnce("orders", "CLOSED");
  }

  private void assertListedOnce(String rule, String state) throws Exception {
    Web admin = Web.adminOf(app);
    String status = Cli.in(app.folder(), "status", app.pid()).succeeded();
    assertThat(status.lines().filter(line -> line.matches(".* (OPEN|CLOSED) .*")))
        .singleElement()
        .asString()
        .matches(rule + " +" + relay.address() + "\\S*orders +\\S+ +" + state + " .*");
    assertThat(admin.json("/guards").get("guards").findValuesAsText("rule")).containsExactly(rule);
    assertThat(admin.json("/health").findValuesAsText("state")).containsExactly(state);
    String metrics = admin.get("/metrics");
    assertThat(metrics.lines().filter(line -> line.matches(".*circuitbreaker_state.* 1.0")))
        .singleElement()
        .asString()
        .contains("name=\"" + rule + "\"");
    assertThat(List.of(status, metrics, admin.get("/health")))
        .allSatisfy(text -> assertThat(text).doesNotContain("HikariDataSource", "JdbcDataSource"));
  }
}
