package dev.resilience.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import legacy.http.UrlHabits;
import legacy.jdbc.Pools;
import legacy.jdbc.Work;
import legacy.ops.Callers;
import org.junit.jupiter.api.Test;

/** The rules that a newcomer starts with reject nothing that is healthy, and bound a hang. */
class StartingRulesIT {
  /** The limit of an {@code auto} bulkhead while its target hangs. */
  private static final int HUNG_LIMIT = 100;

  private static final String SLEEP = "create alias sleep for 'java.lang.Thread.sleep(long)'";

  @Test
  void theReadmesRulesLeaveHealthyCallsAloneAndBoundAHang() throws IOException {
    tryOut(readmesRules());
  }

  private static String readmesRules() throws IOException {
    String readme =
        Files.readString(Build.applicationClasses().resolve("../../../README.md").normalize());
    int start = readme.indexOf("```yaml\n") + "```yaml\n".length();
    return readme.substring(start, readme.indexOf("```", start));
  }

  @Test
  void soDoTheRulesFromInitOnceTheyEnforce() throws IOException {
    Path desk = Build.newFolder();
    Cli.in(desk, "init").succeeded();

    tryOut(Files.readString(desk.resolve("rules.yml")).replace("mode: shadow", "mode: enforce"));
  }

  private static void tryOut(String rules) {
    try (Server server = Server.start();
        H2 h2 = H2.start();
        App app = App.withRules(rules).jars("h2", "jdbc-pools", "hikari4").start()) {
      Gate gate = new Gate();
      server.on("/cold", Reply.ok("ok").after(gate));
      List<Running> cold = app.startMany(100, UrlHabits.class, "openStream", server.url("/cold"));
      server.awaitRequests("/cold", 100);
      gate.open();
      cold.forEach(call -> call.await().value());

      aBurstQueuesAtASmallServer(app, server);
      aBurstQueuesAtASmallPool(app, h2);
      slowCallsFollowFastOnes(app, server);
      aHangTakesABoundedNumberOfThreads(app);
      soDoesAPoolThatLendsNothing(app, h2);
    }
  }

  /** A server with one worker, so that a burst makes each call many times slower. */
  static Function<Request, Reply> oneAtATime() {
    Object worker = new Object();
    return request -> {
      synchronized (worker) {
        LockSupport.parkNanos(3_000_000);
      }
      return Reply.ok("ok");
    };
  }

  private static void aBurstQueuesAtASmallServer(App app, Server server) {
    server.on("/busy", oneAtATime());
    app.call(Callers.class, "get", 1, 50, server.url("/busy")).value();

    assertThat(app.call(Callers.class, "get", 200, 2, server.url("/busy")).texts()).isEmpty();
  }

  private static void aBurstQueuesAtASmallPool(App app, H2 h2) {
    String url = h2.url("burst");
    h2.execute("burst", SLEEP);
    app.call(Pools.class, "open", url, Pools.Kind.HIKARI, 4).value();
    app.call(Callers.class, "query", 1, 50, url, "select 1").value();

    assertThat(app.call(Callers.class, "query", 150, 2, url, "select sleep(10)").texts()).isEmpty();
  }

  private static void slowCallsFollowFastOnes(App app, Server server) {
    server.on("/slow", Reply.ok("ok").after(Duration.ofMillis(1500)));

    assertThat(app.call(Callers.class, "getEvery", 30, 60, server.url("/slow")).texts()).isEmpty();
  }

  private static void aHangTakesABoundedNumberOfThreads(App app) {
    try (Server server = Server.start()) {
      String url = server.url("/stock");
      server.on("/stock", Reply.ok("ok"));
      app.call(Callers.class, "get", 1, 200, url).value();
      Gate gate = new Gate();
      server.on("/stock", Reply.ok("late").after(gate));
      List<Running> calls = new ArrayList<>(app.startMany(30, UrlHabits.class, "openStream", url));
      Eventually.until("the hang is seen", () -> isLimited(app, server.address()));

      calls.addAll(app.startMany(170, UrlHabits.class, "openStream", url));
      Eventually.until(
          "each call is in or out",
          () -> server.inFlight("/stock") + calls.stream().filter(Running::isDone).count() >= 200);
      // One more call a second is let through, for ten seconds at most.
      assertThat(server.peakConcurrency("/stock")).isLessThanOrEqualTo(HUNG_LIMIT + 10);
      gate.open();
      assertThat(calls).extracting(Running::await).anyMatch(Outcome::rejected);

      Eventually.until(
          "a burst passes again",
          () -> app.call(Callers.class, "get", 150, 1, url).texts().isEmpty());
    }
  }

  private static void soDoesAPoolThatLendsNothing(App app, H2 h2) {
    String url = h2.url("stuck");
    app.call(Pools.class, "open", url, Pools.Kind.HIKARI, 1).value();
    app.call(Callers.class, "query", 1, 100, url, "select 1").value();
    app.call(Work.class, "keep", url, true).value();
    List<Running> calls =
        new ArrayList<>(app.startMany(30, Work.class, "query", "waiter", url, "select 1"));
    Eventually.until("the hang is seen", () -> isLimited(app, "mem:stuck"));

    calls.addAll(app.startMany(130, Work.class, "query", "waiter", url, "select 1"));
    // Up to 30 more are let through, one a second, before the rule's timeout.
    Eventually.until(
        "the rest are turned away", () -> calls.stream().filter(Running::isDone).count() >= 30);
    app.call(Work.class, "giveBack", url).value();
    assertThat(calls)
        .extracting(Running::await)
        .filteredOn(Outcome::rejected)
        .hasSizeBetween(30, 160 - HUNG_LIMIT);
  }

  @Test
  void connectionsThatStillOpenDoNotHideStatementsThatHang() throws IOException {
    try (H2 h2 = H2.start();
        App app = App.withRules(readmesRules()).jars("h2").start()) {
      String url = h2.url("locked");
      h2.execute("locked", SLEEP);
      app.call(Callers.class, "query", 1, 20, url, "select 1").value();

      app.start(Callers.class, "queryEvery", 40, 200, url, "select sleep(20000)");

      assertThat(app.awaitLog("mem:locked", "rejected by the full bulkhead")).contains("database");
    }
  }

  private static boolean isLimited(App app, String target) {
    return Cli.in(app.folder(), "status", app.pid())
        .succeeded()
        .lines()
        .anyMatch(row -> row.contains(target) && !row.contains("/auto"));
  }
}
