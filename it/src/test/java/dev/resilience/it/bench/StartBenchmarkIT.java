package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Libraries;
import dev.resilience.it.harness.Needs;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import legacy.bench.FirstCalls;
import legacy.bench.shop.WebShop;
import legacy.hosts.boot.Bank;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * What the agent adds to a start. Time runs from the launch of a JVM with default flags until the
 * application reports over a socket; CPU time and peak resident memory are read from the kernel at
 * that moment. The contestants take turns, and each figure is the median of 11 starts, or of {@code
 * -Dbench.rounds}, with its range.
 *
 * <p>The plain application makes one call with the JDK's HttpClient and one H2 query. The
 * OpenTelemetry agent runs with no exporter and no detection of its host, which both favour it. The
 * Spring Boot applications start from a plain class path, which is quicker than a fat jar and so
 * makes the agent's share larger.
 */
class StartBenchmarkIT {
  private record Start(double millis, double cpuMillis, double mebibytes) {}

  /** One way to start an application, which must then have logged all of the evidence. */
  private record Contestant(Launch launch, List<String> evidence, List<Start> starts) {
    Contestant(Launch launch, String... evidence) {
      this(launch.untuned(), List.of(evidence), new ArrayList<>());
    }

    void start(Class<?> main) throws IOException {
      long launched = System.nanoTime();
      try (App app = launch.start(main.getName())) {
        double millis = (System.nanoTime() - launched) / 1e6;
        long cpu =
            ProcessHandle.of(app.pid())
                .orElseThrow()
                .info()
                .totalCpuDuration()
                .orElseThrow()
                .toMillis();
        starts.add(new Start(millis, (double) cpu, peakMebibytes(app.pid())));
        evidence.forEach(app::awaitLog);
      }
    }

    Series of(ToDoubleFunction<Start> figure) {
      return new Series(starts, figure);
    }

    double over(Contestant other, ToDoubleFunction<Start> figure) {
      return of(figure).median() - other.of(figure).median();
    }
  }

  private static final String HTTP = "woven jdk.internal.net.http.HttpClientImpl";
  private static final String JDBC = "woven org.h2.jdbc.JdbcPreparedStatement";

  @BeforeAll
  static void onLinux() {
    Needs.that(Files.exists(Path.of("/proc/self/status")), "reading peak memory needs Linux");
  }

  @Test
  void upToOneHttpCallAndOneQuery() throws IOException {
    try (Server server = Server.start()) {
      Contestant plain = new Contestant(App.plain());
      Contestant agent = new Contestant(App.withRules(Everyday.RULES), HTTP, JDBC);
      Contestant peer = new Contestant(openTelemetry(), "opentelemetry-javaagent - version");
      List<Contestant> all = List.of(plain, agent, peer);
      all.forEach(each -> each.launch.jars("h2").flags("-Dfirst.url=" + server.url("/")));
      int rounds = takeTurns(FirstCalls.class, all);

      // Only OpenTelemetry's own instrumentation adds this header.
      assertThat(server.requests())
          .hasSize(3 * rounds)
          .filteredOn(request -> request.header("traceparent") != null)
          .hasSize(rounds);

      Bench table =
          new Bench(
              "Start-up, to one HTTP call and one H2 query",
              "",
              "no agent",
              "agent",
              "OpenTelemetry agent",
              "added, as a share of the peer's");
      ToDoubleFunction<ToDoubleFunction<Start>> share =
          figure -> agent.over(plain, figure) / peer.over(plain, figure);
      table.row(
          row(
              "time",
              "ms",
              Start::millis,
              all,
              Bench.against(share.applyAsDouble(Start::millis), 1 / 5.0)));
      table.row(
          row(
              "CPU time",
              "ms",
              Start::cpuMillis,
              all,
              Bench.format("%.3f", share.applyAsDouble(Start::cpuMillis))));
      table.row(
          row(
              "peak memory",
              "MiB",
              Start::mebibytes,
              all,
              Bench.against(share.applyAsDouble(Start::mebibytes), 1 / 3.0)));
      table.print();
    }
  }

  /** The last rule has the agent read the supertypes of every class. */
  @Test
  void aSpringBootWebApplication() throws IOException {
    springBoot(
        "with Tomcat, Spring MVC, HikariCP and H2",
        WebShop.class,
        Bench.size(
            List.of(
                "legacy.bench.shop.Stock.count", "legacy.bench.shop.Stock.*", "legacy.**.Stock.*"),
            List.of("legacy.bench.shop.Stock.*")),
        List.of("boot3", "boot3-web", "h2"),
        "woven legacy.bench.shop.SqlStock",
        HTTP,
        JDBC);
  }

  /** The agent's fixed cost weighs most where there is least else to start. */
  @Test
  void aSpringBootApplicationOfFiveBeans() throws IOException {
    springBoot(
        "with five beans and no auto-configuration",
        Bank.class,
        List.of("legacy.hosts.boot.Ledger.book"),
        List.of("boot3", "h2"),
        "woven legacy.hosts.boot.SqlLedger");
  }

  private static void springBoot(
      String title, Class<?> main, List<String> methods, List<String> libs, String... evidence)
      throws IOException {
    Contestant plain = new Contestant(App.plain());
    Map<String, Contestant> agents = new LinkedHashMap<>();
    for (String method : methods) {
      String rule =
          "  - {name: service, method: '%s', policy: remote, retry: false}\n".formatted(method);
      agents.put(method, new Contestant(App.withRules(Everyday.RULES + rule), evidence));
    }
    List<Contestant> all = new ArrayList<>(agents.values());
    if (Bench.FULL) { // With no ratio to give, the miniature needs no baseline.
      all.add(plain);
    }
    all.forEach(
        each ->
            each.launch
                .jars(libs.toArray(String[]::new))
                .flags("-Dbank.database=jdbc:h2:mem:bank"));
    takeTurns(main, all);

    Bench table =
        new Bench("Start of Spring Boot " + title, "rule", "no agent", "agent", "ratio", "in CPU");
    agents.forEach(
        (method, agent) -> {
          ToDoubleFunction<ToDoubleFunction<Start>> ratio =
              figure -> agent.of(figure).median() / plain.of(figure).median();
          table.row(
              method,
              plain.of(Start::millis).in("ms"),
              agent.of(Start::millis).in("ms"),
              Bench.against(ratio.applyAsDouble(Start::millis), 1.15),
              Bench.format("%.3f", ratio.applyAsDouble(Start::cpuMillis)));
        });
    table.print();
  }

  private static int takeTurns(Class<?> main, List<Contestant> all) throws IOException {
    int rounds = Integer.getInteger("bench.rounds", Bench.size(11, 1));
    for (int round = 0; round < rounds; round++) {
      for (int turn = 0; turn < all.size(); turn++) {
        all.get((round + turn) % all.size()).start(main);
      }
    }
    return rounds;
  }

  private static Object[] row(
      String name,
      String unit,
      ToDoubleFunction<Start> figure,
      List<Contestant> all,
      String ratio) {
    List<String> cells = new ArrayList<>(List.of(name));
    all.forEach(each -> cells.add(each.of(figure).in(unit)));
    cells.add(ratio);
    return cells.toArray();
  }

  private static Launch openTelemetry() {
    return App.plain()
        .flags(
            "-javaagent:"
                + Libraries.jars("io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0")
                    .get(0))
        .env("OTEL_TRACES_EXPORTER", "none")
        .env("OTEL_METRICS_EXPORTER", "none")
        .env("OTEL_LOGS_EXPORTER", "none")
        .env(
            "OTEL_JAVA_ENABLED_RESOURCE_PROVIDERS",
            "io.opentelemetry.sdk.autoconfigure.EnvironmentResourceProvider")
        .tolerating("Sharing is only supported for boot loader classes");
  }

  private static double peakMebibytes(long pid) throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
            .filter(each -> each.startsWith("VmHWM:"))
            .findAny()
            .orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
  }
}
