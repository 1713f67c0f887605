package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.DatabaseServer;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Running;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import legacy.jdbc.Bookkeepers;
import legacy.jdbc.Pools.Kind;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Servers that stop, freeze and come back, behind every pool with its default settings. */
class OutageIT {
  private static final String RULES =
      """
      rules:
        - name: load
          jdbc: "*/load*"
          circuitBreaker: {slidingWindowSize: 4, waitDurationInOpenState: 500ms}
          bulkhead: {maxConcurrentCalls: 8}
          retry: {waitDuration: 10ms}
          timeout: 1s
          idleTimeout: 1s
        - name: stale
          jdbc: "*/stale*"
          circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 200ms}
      """;

  @AutoClose static Databases databases;
  @AutoClose static App app;

  @BeforeAll
  static void start() {
    databases = new Databases();
    app = Databases.application(RULES, "hikari6").start();
  }

  @AfterEach
  void tidy() {
    databases.tidy();
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void underLoadEveryPoolRecoversAndTheLedgerIsRight(Driver driver) {
    DatabaseServer server = databases.server(driver);
    List<Db> all =
        Stream.of(Kind.values())
            .map(kind -> databases.create(app, driver, "load").pooled(kind, 3))
            .toList();
    List<Running> threads =
        all.stream()
            .flatMap(db -> app.startMany(4, Bookkeepers.class, "work", db.url).stream())
            .toList();
    try {
      all.forEach(OutageIT::awaitHealth);
      outage(all, server::down, server::up);
      outage(all, server::freeze, server::thaw);
    } finally {
      all.forEach(db -> app.call(Bookkeepers.class, "stop", db.url));
    }
    threads.forEach(thread -> thread.await().value());

    for (Db db : all) {
      assertThat(db.direct("select entry from ledger group by entry, amount having count(*) > 1"))
          .as("applied twice in %s", db)
          .isEmpty();
      assertThat(db.direct("select entry from ledger group by entry having sum(amount) <> 0"))
          .as("half done in %s", db)
          .isEmpty();
      assertThat(Set.copyOf(db.direct("select entry from ledger")))
          .containsAll(entries(db, "booked"))
          .doesNotContainAnyElementsOf(entries(db, "rejected"));
      assertThat(app.call(Bookkeepers.class, "rejectedHalfWay", db.url).number()).isZero();
      Eventually.until("the whole pool works", () -> db.work("useAll", 3).returned());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void afterARestartAPoolFullOfDeadConnectionsCostsTheBreakerOneWait(Driver driver) {
    int size = 12;
    List<Db> all =
        Stream.of(Kind.values())
            .map(
                kind ->
                    databases
                        .create(app, driver, "stale_" + kind.name().toLowerCase(Locale.ROOT))
                        .pooled(kind, size))
            .toList();
    all.forEach(db -> db.work("useAll", size).value());

    databases.server(driver).down();
    databases.server(driver).up();

    for (Db db : all) {
      Eventually.until("the whole pool works", () -> db.work("useAll", size).returned());
    }
    // A pool that tests its connections never lets the breaker see a dead one. Tomcat's does.
    app.awaitLog(
        all.stream().filter(db -> db.name.contains("tomcat")).findAny().orElseThrow().name + ")",
        "HALF_OPEN -> CLOSED");
    assertThat(all).allSatisfy(db -> assertThat(db.logged("-> OPEN")).hasSizeLessThan(2));
  }

  private static void outage(List<Db> all, Runnable begin, Runnable end) {
    List<Integer> before = all.stream().map(db -> db.logged("-> OPEN").size()).toList();
    begin.run();
    try {
      for (int i = 0; i < all.size(); i++) {
        app.awaitLogLines(before.get(i) + 1, all.get(i).name + ")", "-> OPEN");
      }
    } finally {
      end.run();
    }
    all.forEach(OutageIT::awaitHealth);
  }

  private static void awaitHealth(Db db) {
    int booked = entries(db, "booked").size();
    Eventually.until(db + " books again", () -> entries(db, "booked").size() > booked + 10);
    Eventually.until(
        "the breaker of " + db + " is closed",
        () -> {
          List<String> transitions = db.logged(" -> ");
          return transitions.isEmpty()
              || transitions.get(transitions.size() - 1).contains("-> CLOSED");
        });
  }

  private static List<String> entries(Db db, String which) {
    return app.call(Bookkeepers.class, which, db.url).texts();
  }
}
