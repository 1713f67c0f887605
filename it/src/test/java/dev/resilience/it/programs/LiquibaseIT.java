package dev.resilience.it.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Relay;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Liquibase's command line migrates an H2 server. This version has no analytics. */
class LiquibaseIT {
  private static final String RULES =
      """
      rules:
        - name: database
          jdbc: "*"
          retry: {maxAttempts: 1000, exponentialMaxWaitDuration: 500ms, budget: false}
          timeout: %s
      """;

  @AutoClose final H2 h2 = H2.start();
  @AutoClose final Relay network = Relay.to(h2.port());

  @Test
  void aHealthyDatabaseIsMigratedAlike() {
    try (Jvm plain = update(App.plain(), "plain");
        Jvm guarded = update(App.withRules(RULES.formatted("1m")), "guarded")) {
      assertMigrated(plain, "plain");
      assertMigrated(guarded, "guarded");
      assertThat(guarded.stdout()).isEqualTo(plain.stdout());
    }
  }

  @Test
  void aDatabaseThatComesUpLateIsMigratedOnlyWithTheAgent() {
    network.down();
    try (Jvm plain = update(App.plain(), "early");
        Jvm guarded = update(App.withRules(RULES.formatted("1m")), "patient")) {
      assertThat(plain.awaitExit()).isOne();
      assertThat(plain.log()).contains("Connection refused");
      guarded.awaitLog("summary:", "retried");
      network.up();
      assertMigrated(guarded, "patient");
    }
  }

  @Test
  void aSilentDatabaseHoldsItUpUnlessTheAgentEndsTheWait() {
    network.silence();
    try (Jvm plain = update(App.plain(), "stuck");
        Jvm guarded = update(App.withRules(RULES.formatted("1s")), "freed")) {
      assertThat(guarded.awaitExit()).isOne();
      assertThat(guarded.log()).contains("resilience: database", "timed out");
      Eventually.until("only the other one waits", () -> network.openConnections() == 1);
      assertThat(plain.isAlive()).isTrue();
      plain.kill();
    }
  }

  private void assertMigrated(Jvm liquibase, String database) {
    assertThat(liquibase.awaitExit()).as("%s", liquibase).isZero();
    assertThat(h2.number(database, "select count(*) from databasechangelog")).isEqualTo(3);
    assertThat(h2.number(database, "select sum(balance) from accounts")).isEqualTo(32);
  }

  private Jvm update(Launch launch, String database) {
    return launch
        .jars("h2", "liquibase")
        .tolerating("License service not loaded")
        .file(
            "changes.sql",
            """
            --liquibase formatted sql
            --changeset test:1
            create table accounts(balance int);
            --changeset test:2
            insert into accounts values (10), (20);
            --changeset test:3 runInTransaction:false
            update accounts set balance = balance + 1;
            """)
        .run(
            "liquibase.integration.commandline.LiquibaseCommandLine",
            "--show-banner=false",
            "update",
            "--changelog-file=changes.sql",
            "--url=" + h2.url(database, network));
  }
}
