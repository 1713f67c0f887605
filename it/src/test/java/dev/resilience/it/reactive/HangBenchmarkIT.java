package dev.resilience.it.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.bench.Bench;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.util.List;
import legacy.grpc.Prices;
import legacy.grpc.Stubs;
import legacy.reactive.Web;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The same load against a dependency that hangs, without the agent and with it. */
@EnabledIfSystemProperty(named = "bench", matches = "true")
class HangBenchmarkIT {
  private static final int SECONDS = 10;
  private static final String RULES =
      """
      policies:
        remote: {timeout: 1s, bulkhead: {maxConcurrentCalls: 25}, circuitBreaker: {}}
      rules:
        - {name: web-warm-up, http: 127.0.0.1/healthy/warm}
        - {name: grpc-warm-up, grpc: 127.0.0.1/warm}
        - {name: web-hanging, http: 127.0.0.1/hanging, policy: remote}
        - {name: web, http: 127.0.0.1, policy: remote}
        - {name: grpc-hanging, grpc: 127.0.0.1/hanging, policy: remote}
        - {name: grpc, grpc: 127.0.0.1, policy: remote}
      """;

  private final Bench table =
      new Bench(
          "A dependency that hangs",
          "client",
          "healthy requests",
          "served",
          "their p99, ms",
          "p99 of the others, ms");

  @Test
  void requestsThatDoNotNeedItAreStillServed() {
    List<String> web = web("WebClient", App.plain());
    List<String> guardedWeb = web("WebClient, with the agent", App.withRules(RULES));
    List<String> grpc = grpc("gRPC", App.plain());
    List<String> guardedGrpc = grpc("gRPC, with the agent", App.withRules(RULES));
    table.print();
    assertThat(Long.parseLong(guardedWeb.get(1)))
        .isGreaterThanOrEqualTo(Long.parseLong(web.get(1)));
    assertThat(Long.parseLong(guardedGrpc.get(1)))
        .isGreaterThanOrEqualTo(Long.parseLong(grpc.get(1)));
  }

  private List<String> web(String name, Launch launch) {
    try (Server server = Server.start();
        App app = launch.jars("webflux6").start()) {
      server.on("/hanging", Reply.hang());
      return row(
          name,
          app.call(Web.class, "load", server.url("/healthy"), server.url("/hanging"), SECONDS)
              .texts());
    }
  }

  private List<String> grpc(String name, Launch launch) {
    try (App server = App.plain().jars("grpc172").start();
        App app = launch.jars("grpc172").start()) {
      int port = server.call(Prices.class, "serve", 0).number();
      return row(name, app.call(Stubs.class, "load", port, SECONDS).texts());
    }
  }

  private List<String> row(String name, List<String> figures) {
    table.row(name, figures.get(0), figures.get(1), figures.get(2), figures.get(3));
    return figures;
  }
}
