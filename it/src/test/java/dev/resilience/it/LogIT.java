package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import legacy.http.JdkHttp;
import legacy.jdbc.HikariPools;
import legacy.methods.Endings;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LogIT {
  private static final String SECRET = "hunter2";
  private static final String RULES =
      """
      policies:
        small:
          circuitBreaker: {slidingWindowSize: 2, failureRateThreshold: 100%, waitDurationInOpenState: 1h}
      rules:
        - {name: flaky, http: 127.0.0.1/flaky, retry: {waitDuration: 1ms}}
        - {name: 'the "web"', http: "*", policy: small}
        - {name: database, jdbc: "*", policy: small}
        - {name: accounts, method: legacy.methods.Endings.logIn, policy: small}
      """;

  @AutoClose static final H2 h2 = H2.start();
  @AutoClose final Server server = Server.start();

  @Test
  void theTextLogTellsTheWholeStoryAndNoSecret() {
    List<String> lines = logOfAnOutage("text", "log: {level: debug}\n").log().lines().toList();

    assertThat(lines)
        .allMatch(
            line ->
                line.matches(
                    "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z (DEBUG|INFO|WARN) \\[resilience\\] .+"));
    assertThat(lines.get(0)).contains("rules.yml");
    assertThat(lines)
        .anyMatch(line -> line.contains("woven") && line.contains("legacy.methods.Endings"));
    assertThat(lines).filteredOn(line -> line.contains("CLOSED -> OPEN")).hasSize(3);
    assertThat(lines).noneMatch(line -> line.contains(SECRET) || line.contains("read_disk"));
  }

  @Test
  void theJsonLogIsOneObjectALineInTheGivenFileAndHasNoSecret() throws IOException {
    App app = logOfAnOutage("json", "log: {format: json, file: agent.log, level: debug}\n");
    List<String> lines = Files.readAllLines(app.folder().resolve("agent.log"));

    assertThat(app.log()).isEmpty();
    assertThat(lines)
        .allMatch(line -> line.startsWith("{\""))
        .noneMatch(line -> line.contains(SECRET) || line.contains("read_disk"));
    List<Map<String, Object>> events =
        new ObjectMapper()
            .readerForMapOf(Object.class)
            .<Map<String, Object>>readValues(String.join("\n", lines))
            .readAll();
    assertThat(events)
        .hasSameSizeAs(lines)
        .filteredOn(event -> event.toString().contains("CLOSED -> OPEN"))
        .hasSize(3)
        .anySatisfy(
            event -> assertThat(event).containsValues("WARN", "the \"web\"", server.address()));
  }

  @Test
  void rejectionsAndRetriesAreSummedUpNotLoggedOneByOne() {
    try (App app = App.withRules(RULES).start()) {
      server.on("/flaky", Reply.status(503), Reply.status(503), Reply.ok("ok"));
      app.call(JdkHttp.class, "get", server.url("/flaky")).value();
      long start = System.nanoTime();
      app.repeat(2 + 50, Endings.class, "logIn", SECRET);
      long periods = Duration.ofNanos(System.nanoTime() - start).toSeconds() / 10 + 2;

      Eventually.passes(
          () -> {
            assertThat(sum(app, "accounts", "(\\d+) (calls? )?rejected")).isEqualTo(50);
            assertThat(sum(app, "flaky", "(\\d+) retr")).isEqualTo(2);
          });
      assertThat(app.logLines("accounts", "rejected")).hasSizeLessThanOrEqualTo((int) periods);
    }
  }

  private static int sum(App app, String rule, String figure) {
    return Pattern.compile(figure)
        .matcher(String.join("\n", app.logLines(rule)))
        .results()
        .mapToInt(found -> Integer.parseInt(found.group(1)))
        .sum();
  }

  /** Opens a breaker of each kind with calls full of secrets, then lets the application end. */
  private App logOfAnOutage(String database, String logSection) {
    server.on("/pay", Reply.status(503).header("Set-Cookie", SECRET).body(SECRET));
    String url = h2.url(database) + ";USER=clerk;PASSWORD=" + SECRET;
    h2.execute(database, "create user clerk password '" + SECRET + "' admin");
    String failing = FailingDisk.install(h2, database) + ", '" + SECRET + "'";
    try (App app = App.withRules(logSection + RULES).jars("h2", "hikari4").start()) {
      Eventually.until(
          "the pool is full", () -> app.call(HikariPools.class, "size", url).number() == 2);
      String payments = server.url("/pay?token=" + SECRET).replace("//", "//clerk:" + SECRET + "@");
      List<List<Outcome>> outcomes =
          List.of(
              app.repeat(
                  3, JdkHttp.class, "postWithHeader", payments, SECRET, "Authorization", SECRET),
              app.repeat(3, HikariPools.class, "execute", url, failing),
              app.repeat(3, Endings.class, "logIn", SECRET));
      assertThat(outcomes)
          .extracting(calls -> calls.get(calls.size() - 1).thrown().message())
          .allMatch(message -> message.contains("rejected the call") && !message.contains(SECRET));
      assertThat(app.endMain()).isZero();
      return app;
    }
  }
}
