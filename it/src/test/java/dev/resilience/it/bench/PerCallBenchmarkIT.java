package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Server;
import java.net.URI;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PerCallBenchmarkIT {
  private static final String RULE =
      "  - {name: prices, method: dev.resilience.it.bench.Prices.quote, %s}\n";
  private static final String THREE_POLICIES =
      "retry: {idempotent: true, waitDuration: 1ms}, bulkhead: true, circuitBreaker: {slidingWindowSize: %d, waitDurationInOpenState: 1h}";

  private static String guarded(int window) {
    return RULE.formatted(THREE_POLICIES.formatted(window));
  }

  @Test
  void aCallBesideThePeers() throws Exception {
    String rules = "rules:\n" + guarded(20);
    String withMetrics = "admin: {port: 0}\n" + rules;
    Bench table = new Bench("One call", "work", "agent", "peer", "", "ratio");
    Jmh.Cost healthy = Jmh.agent("healthy", rules).run();
    Jmh.Cost resilience4j = Jmh.peer("resilience4j").run();
    Jmh.Cost metered = Jmh.peer("metered").run();
    String withTimeout =
        "rules:\n" + RULE.formatted(THREE_POLICIES.formatted(20) + ", timeout: 5s");
    Jmh.Cost remote = Jmh.agent("timed", withTimeout).run();
    String asRemote =
        "retry, breaker, bulkhead and timeout, every call timed; the peer has no timeout";
    compare(table, asRemote, remote, "Resilience4j", resilience4j, 0.75);
    show(
        table,
        "the same, with Prometheus metrics",
        Jmh.agent("timed", "admin: {port: 0}\n" + withTimeout).run(),
        "Resilience4j",
        metered);
    compare(
        table,
        "retry, breaker and bulkhead, sampled",
        healthy,
        "Resilience4j",
        resilience4j,
        1 / 2.0);
    compare(
        table,
        "the same, with Prometheus metrics",
        Jmh.agent("healthy", withMetrics).run(),
        "Resilience4j",
        metered,
        1 / 3.0);
    compare(
        table,
        "two threads on one guard",
        Jmh.agent("healthy", rules).threads(2).run(),
        "Resilience4j",
        Jmh.peer("resilience4j").threads(2).run(),
        1 / 3.0);
    compare(
        table,
        "under a timeout",
        Jmh.agent("healthy", "rules:\n" + RULE.formatted("timeout: 5s")).run(),
        "Failsafe",
        Jmh.peer("failsafe").run(),
        1 / 20.0);
    compare(
        table,
        "rejection, with a stack trace",
        Jmh.agent("rejected", rules).run(),
        "Resilience4j",
        Jmh.peer("rejected").run(),
        1);
    for (String peer : List.of("Sentinel", "Hystrix")) {
      Jmh.Cost cost = Jmh.peer(peer.equals("Sentinel") ? "sentinel" : "hystrix").run();
      show(table, "breaker and bulkhead; the agent retries too", healthy, peer, cost);
    }
    table.print();
  }

  private static void compare(
      Bench table, String work, Jmh.Cost agent, String name, Jmh.Cost peer, double target) {
    table.row(work, agent, name, peer, Bench.against(agent.nanos() / peer.nanos(), target));
  }

  /** For a row that has no target. */
  private static void show(Bench table, String work, Jmh.Cost agent, String name, Jmh.Cost peer) {
    table.row(work, agent, name, peer, Bench.format("%.3f", agent.nanos() / peer.nanos()));
  }

  @Test
  void howTheCostOfACallGrows() throws Exception {
    Bench table = new Bench("Growth", "call", "with", "agent");
    for (int count : Bench.size(List.of(10, 1000, 10_000), List.<Integer>of())) {
      String others = rules(count - 1, i -> "method: com.acme.Service" + i + ".call");
      table.row(
          "method",
          Bench.format("%,d rules", count),
          Jmh.agent("healthy", others + guarded(20)).run());
    }
    table.row(
        "method", "a window of 100,000", Jmh.agent("healthy", "rules:\n" + guarded(100_000)).run());

    try (Server server = Server.start()) {
      int port = URI.create(server.url("/")).getPort();
      String last =
          "  - {name: last, http: '*/last/*', circuitBreaker: true, bulkhead: true, inject: {status: 200}}\n";
      for (int count : Bench.size(List.of(10, 1000, 10_000), List.of(10))) {
        // Other hosts, other paths on this host, and wildcards of both kinds.
        String others =
            rules(
                count - 1,
                i ->
                    "http: '"
                        + List.of(
                                "host%d.internal",
                                "127.0.0.1/path%d/**", "*.zone%d.internal", "*/api/v%d/*")
                            .get(i % 4)
                            .replace("%d", "" + i)
                        + "'");
        table.row(
            "HTTP",
            Bench.format("%,d rules", count),
            Jmh.agent("request", others + last).param("port", port).run());
      }
      for (int targets : Bench.size(List.of(1, 1000), List.<Integer>of())) {
        table.row(
            "HTTP",
            Bench.format(targets == 1 ? "%d target" : "%,d targets", targets),
            Jmh.agent("request", "rules:\n" + last)
                .param("port", port)
                .param("targets", targets)
                .run());
      }
      assertThat(server.requests()).isEmpty();
    }
    table.print();
  }

  private static String rules(int count, IntFunction<String> selector) {
    return IntStream.range(0, count)
        .mapToObj(i -> "  - {name: r" + i + ", " + selector.apply(i) + ", bulkhead: true}\n")
        .collect(Collectors.joining("", "rules:\n", ""));
  }
}
