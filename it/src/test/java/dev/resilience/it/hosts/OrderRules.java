package dev.resilience.it.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.net.URL;
import legacy.hosts.Downloads;
import legacy.hosts.Orders;

/** The rules that every host runs under, and what must come of them. */
final class OrderRules {
  /** More rules may be appended. */
  static final String TEXT =
      """
      rules:
        - name: prices
          method: [legacy.hosts.Orders.Prices.quote, legacy.hosts.Orders.later]
          retry: {idempotent: true, waitDuration: 1ms, budget: false}
        - name: suggestions
          method: legacy.hosts.Orders.suggest
          mode: forcedOpen
          fallback: [{method: bestSellers}]
        - name: stock
          method: legacy.hosts.Orders.Stock.count
          timeout: 1h
          fallback: [{lastGood: {maxAge: 1h, sameForAllCallers: true}}]
        - {name: pooled, method: legacy.hosts.Orders.pooled, bulkhead: {maxThreadPoolSize: 2}}
        - {name: reading, method: legacy.hosts.Orders.read, timeout: 200ms}
        - {name: hanging, http: "*/hang", timeout: 1s}
        - {name: web, http: "*", timeout: 1h, retry: {waitDuration: 1ms, budget: false}}
      """;

  static final String ADMIN = "admin: {port: 0}\n";

  private OrderRules() {}

  /** Loads the agent's own Micrometer. */
  static void assertMetricsAreServed(Jvm jvm) {
    String port = jvm.awaitLog("dashboard at").replaceFirst(".*http://[^:]+:(\\d+).*", "$1");
    try (InputStream page = new URL("http://127.0.0.1:" + port + "/metrics").openStream()) {
      assertThat(page).asString(UTF_8).contains("name=\"prices\"");
    } catch (IOException e) {
      throw new AssertionError(jvm.toString(), e);
    }
  }

  static void assertInForce(App app) {
    assertThat(app.call(Orders.class, "quote").text()).isEqualTo("quoted in run 3");
    assertThat(app.call(Orders.class, "quoteLater").text()).isEqualTo("quoted in run 3");
    assertThat(app.call(Orders.class, "suggest").text()).isEqualTo("best sellers");
    assertThat(app.call(Orders.class, "countsWhileDown").value()).isEqualTo(true);
    assertThat(app.call(Orders.class, "thread").text()).matches("resilience-.* as null");
    try (Server server = Server.start()) {
      assertThat(
              app.call(Orders.class, "read", server.port())
                  .thrown(SocketTimeoutException.class)
                  .message())
          .startsWith("resilience: reading");

      server.on("/flaky", Reply.status(503), Reply.ok("hello"));
      assertThat(app.call(Downloads.class, "firstLine", server.url("/flaky")).text())
          .isEqualTo("hello");
    }
  }
}
