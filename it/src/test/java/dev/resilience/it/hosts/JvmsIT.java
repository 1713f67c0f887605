package dev.resilience.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.http.HttpTimeoutException;
import java.sql.SQLTransientException;
import legacy.hosts.Downloads;
import legacy.hosts.VirtualThreads;
import legacy.http.JdkHttp;
import legacy.jdbc.Sql;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One JVM of each version, since those that are emulated are slow to start. */
class JvmsIT {
  private static final String RULES =
      OrderRules.ADMIN
          + OrderRules.TEXT
          + """
            - {name: slow-database, jdbc: "127.0.0.1/mem:slow", timeout: 1s}
            - {name: database, jdbc: "*", circuitBreaker: true, timeout: 1h}
            - {name: sleeping, method: legacy.hosts.VirtualThreads.sleeping, timeout: 200ms}
            - name: crowded
              method: legacy.hosts.VirtualThreads.crowded
              bulkhead: {maxConcurrentCalls: 1, maxWaitDuration: 1h}
            - name: limited
              method: legacy.hosts.VirtualThreads.limited
              rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 10m, timeoutDuration: 1h}
            - name: retried
              method: legacy.hosts.VirtualThreads.retried
              retry: {idempotent: true, waitDuration: 1h, exponentialMaxWaitDuration: 1h, jitter: none}
            - name: waiting-for-a-pool
              method: legacy.hosts.VirtualThreads.pooled
              bulkhead: {maxThreadPoolSize: 5}
          """;

  @ParameterizedTest
  @ValueSource(ints = {8, 11, 17, 21, 25})
  void everyKindOfRuleWorksAndTheJvmSaysNothingAndExitsWhenMainEnds(int jdk) {
    try (App app =
            App.withRules(RULES)
                .jdk(jdk)
                .flags(
                    "-Djdk.virtualThreadScheduler.parallelism=1",
                    "-Djdk.virtualThreadScheduler.maxPoolSize=1")
                .jars("h2")
                .start();
        Server server = Server.start()) {
      OrderRules.assertInForce(app);
      OrderRules.assertMetricsAreServed(app);
      assertStatementsRunAndTimeOut(app, jdk);
      server.on("/hang", Reply.hang());
      assertTimesOut(app, Downloads.class, "firstLine", server, SocketTimeoutException.class);
      if (jdk >= 11) {
        server.on("/flaky", Reply.status(503), Reply.ok("one"), Reply.status(503), Reply.ok("two"));
        assertThat(app.call(JdkHttp.class, "get", server.url("/flaky")).text()).endsWith("one");
        assertThat(app.call(JdkHttp.class, "getAsync", server.url("/flaky")).text())
            .endsWith("two");
        assertTimesOut(app, JdkHttp.class, "get", server, HttpTimeoutException.class);
        assertTimesOut(app, JdkHttp.class, "getAsync", server, HttpTimeoutException.class);
      }
      if (jdk >= 21) {
        assertVirtualThreadsAreStoppedAndNeverPinned(app, server);
      }

      assertThat(app.endMain()).isZero();
      assertThat(app.stdout()).isEmpty();
      assertThat(app.log().lines()).allMatch(line -> line.contains("[resilience]"));
    }
  }

  private static void assertTimesOut(
      App app, Class<?> client, String method, Server server, Class<? extends IOException> as) {
    assertThat(app.call(client, method, server.url("/hang")).thrown(as).message())
        .startsWith("resilience: hanging");
    Eventually.until("its connection is closed", () -> server.inFlight("/hang") == 0);
  }

  private static void assertStatementsRunAndTimeOut(App app, int jdk) {
    try (H2 h2 = H2.start()) {
      h2.execute("jdk" + jdk, "create table orders (id int)");
      app.call(Sql.class, "execute", h2.url("jdk" + jdk), "insert into orders values (1)").value();
      assertThat(h2.number("jdk" + jdk, "select count(*) from orders")).isOne();

      String endless = "select count(*) from system_range(1, 1000000000000) where rand() > 2";
      assertThat(
              app.call(Sql.class, "execute", h2.url("slow"), endless)
                  .thrown(SQLTransientException.class)
                  .message())
          .startsWith("resilience: slow-database");
    }
  }

  /** There is one carrier thread, so a single pinned wait would keep all others from running. */
  private static void assertVirtualThreadsAreStoppedAndNeverPinned(App app, Server silent) {
    app.call(VirtualThreads.class, "startWaiters", 5).value();
    Eventually.until("all wait", () -> app.call(VirtualThreads.class, "waiting").number() == 20);

    assertThat(app.call(VirtualThreads.class, "quote").text()).isEqualTo("quoted in run 3");
    assertThat(app.call(VirtualThreads.class, "sleep").thrown().message())
        .startsWith("resilience: sleeping");
    assertThat(app.call(VirtualThreads.class, "read", silent.port()).thrown().message())
        .startsWith("resilience: reading");
  }
}
