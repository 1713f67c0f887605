package dev.resilience.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Libraries;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import legacy.hosts.boot.Bank;
import legacy.methods.Runs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpringBootIT {
  private static final String RULES =
      OrderRules.TEXT
          + """
            - name: ledger
              method: legacy.hosts.boot.Ledger.book
              circuitBreaker: {slidingWindowSize: 3, waitDurationInOpenState: 1h}
              bulkhead: {maxConcurrentCalls: 1}
              retry: {idempotent: true, waitDuration: 1ms}
              fallback: [{value: null}]
            - name: caller
              method: legacy.hosts.boot.Bank.bookFromOutside
              retry: {idempotent: true, waitDuration: 1ms}
            - {name: database, jdbc: "*", circuitBreaker: true, timeout: 1h}
          """;

  @ParameterizedTest
  @CsvSource({
    "boot2, org.springframework.boot.loader.JarLauncher",
    "boot3, org.springframework.boot.loader.launch.JarLauncher"
  })
  void aFatJarIsProtectedAndNoTransactionCommitsHalfItsWork(String boot, String launcher)
      throws IOException {
    try (H2 h2 = H2.start();
        App app =
            App.withRules(RULES)
                .flags("-Dbank.database=" + h2.url(boot))
                .start("-jar", fatJar(boot, launcher).toString())) {
      h2.execute(boot, "create table ledger (account varchar)");
      OrderRules.assertInForce(app);
      assertThat(app.call(Bank.class, "hasCglibProxy").value()).isEqualTo(true);

      // On the transactional method: one passage of the guard a call, and no retry or fallback.
      for (int i = 0; i < 3; i++) {
        assertThat(app.call(Bank.class, "book", "inside", 9).thrown().message())
            .isEqualTo("half done");
      }
      assertThat(app.call(Bank.class, "book", "inside", 9).rejected()).isTrue();
      assertThat(app.call(Runs.class, "of", "inside").number()).isEqualTo(3);
      assertThat(h2.number(boot, "select count(*) from ledger")).isZero();
      app.awaitLog("@Transactional", "name its caller");

      // On its caller: each attempt is a transaction of its own.
      app.call(Bank.class, "bookFromOutside", "outside", 2).value();
      assertThat(app.call(Runs.class, "of", "outside").number()).isEqualTo(3);
      assertThat(h2.number(boot, "select count(*) from ledger")).isOne();
      app.awaitLog("woven org.h2.jdbc.JdbcPreparedStatement");
    }
  }

  private static Path fatJar(String boot, String launcher) throws IOException {
    List<Path> jars = Libraries.jars(boot);
    Path loader = jars.stream().filter(jar -> jar.toString().contains("-loader-")).findAny().get();
    Archive jar =
        new Archive("bank.jar")
            .text(
                "META-INF/MANIFEST.MF",
                "Main-Class: " + launcher + "\nStart-Class: " + Bank.class.getName() + "\n")
            .unpacked(loader, "org")
            .applicationClasses("BOOT-INF/classes/")
            .jars("BOOT-INF/lib/", jars.stream().filter(other -> !other.equals(loader)).toList())
            .jars("BOOT-INF/lib/", Libraries.jars("h2"));
    return (boot.equals("boot3") ? jar.unpacked(loader, "META-INF/services") : jar).write();
  }
}
