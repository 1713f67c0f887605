package dev.resilience.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Jdks;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import java.io.IOException;
import java.net.CookieHandler;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import legacy.hosts.Orders;
import legacy.hosts.startup.LateSetup;
import legacy.jdbc.Sql;
import legacy.remote.Remote;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JvmSettingsIT {
  private static final String AGENT = "-javaagent:" + Build.agentJar() + "=rules.yml,strict";
  private static final String RULES =
      OrderRules.TEXT + "  - {name: database, jdbc: '*', circuitBreaker: true, timeout: 1h}\n";

  @Test
  void javaToolOptionsStartsTheAgentOnceThoughTheCommandLineNamesItToo() {
    try (App app = App.withRules(RULES).env("JAVA_TOOL_OPTIONS", AGENT).start()) {
      OrderRules.assertInForce(app);

      assertThat(app.awaitLogLines(1, "already running")).hasSize(1);
    }
  }

  /** There is no rules file, so a strict agent that started would end the tool. */
  @ParameterizedTest
  @CsvSource({
    "17, keytool, -help",
    "17, jcmd, -h",
    "17, javac, -version",
    "25, jar, --version",
    "25, jlink, --version",
    "25, keytool, -help"
  })
  void javaToolOptionsLeavesTheJdksToolsAlone(int jdk, String tool, String option)
      throws IOException, InterruptedException {
    ProcessBuilder command =
        new ProcessBuilder(Jdks.home(jdk).resolve("bin").resolve(tool).toString(), option)
            .directory(Build.newFolder().toFile())
            .redirectErrorStream(true);
    command.environment().put("JAVA_TOOL_OPTIONS", AGENT);
    Process process = command.start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(output).contains("Picked up JAVA_TOOL_OPTIONS").doesNotContain("[resilience]");
    assertThat(process.waitFor()).isZero();
  }

  @Test
  void anAotCacheIsTrainedAndUsedWithTheRulesInForce() throws IOException {
    Path jar =
        new Archive("shop.jar")
            .text("META-INF/MANIFEST.MF", "Main-Class: " + Remote.class.getName() + "\n")
            .applicationClasses("")
            .write();
    String cache = jar.resolveSibling("shop.aot").toString();
    for (String step : new String[] {"-XX:AOTCacheOutput=", "-XX:AOTCache="}) {
      boolean isTraining = step.contains("Output");
      try (App app =
          App.withRules(RULES)
              .jdk(25)
              .flags(isTraining ? "-XX:AOTMode=record" : "-XX:AOTMode=on", step + cache)
              .tolerating("Skipping")
              .start("-jar", jar.toString())) {
        OrderRules.assertInForce(app);

        assertThat(app.endMain()).as("%s", app.stdout()).isZero();
        assertThat(app.logLines("woven java.lang.Thread ").isEmpty()).isEqualTo(isTraining);
      }
    }
  }

  @Test
  void aProgramRunFromItsSourceFileIsNoJdkTool() {
    String source =
        """
        class Job {
          public static void main(String[] args) { System.out.println(work()); }
          static String work() { return "worked"; }
        }
        """;
    String rules =
        "rules: [{name: job, method: Job.work, mode: forcedOpen, fallback: [value: no]}]";
    try (Jvm jvm = App.withRules(rules).file("Job.java", source).run("Job.java")) {
      assertThat(jvm.awaitExit()).isZero();
      assertThat(jvm.stdout()).isEqualTo("no\n");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 25})
  void theApplicationStillChoosesItsLogManagerMBeanServerAndResolver(int jdk) throws IOException {
    String rules = RULES + "  - {name: busy, method: legacy.hosts.Orders.quote, shed: {cpu: 100%}}";
    try (Jvm jvm =
        App.withRules(rules)
            .jdk(jdk)
            .file("hosts", "127.0.0.42 localhost\n")
            .run(LateSetup.class.getName())) {
      jvm.awaitLog("prices", "summary");
      Files.createFile(jvm.folder().resolve("go"));

      assertThat(jvm.awaitExit()).as("%s", jvm).isZero();
      assertThat(jvm.stdout().lines()).containsExactly("OwnLogManager", "own", "127.0.0.42");
    }
  }

  @Test
  void underASecurityManagerTheAgentsJarNeedsAGrantWhichNoCallBorrows() {
    String grant =
        "grant codeBase \"%s\" { permission java.security.AllPermission; };"
            .formatted(Build.agentJar().toUri());
    try (H2 h2 = H2.start();
        App app = secured(grant).jars("h2").start()) {
      OrderRules.assertInForce(app);
      app.call(Sql.class, "execute", h2.url("secured"), "select 1").value();

      app.call(CookieHandler.class, "getDefault").thrown(SecurityException.class);

      app.awaitLog("woven java.net.CookieHandler");
      app.awaitLog("woven org.h2.jdbc.JdbcStatement");
      assertThat(app.logLines("as it is")).isEmpty();
    }
  }

  @Test
  void withoutThatGrantTheApplicationRunsUnprotectedAndTheLogSaysWhy() {
    try (App app = secured("").tolerating("agent fault at start").start()) {
      assertThat(app.call(Orders.class, "suggest").text()).isEqualTo("personal");
      app.awaitLog("ERROR", "unprotected", "access denied");
    }
  }

  private static Launch secured(String agentGrant) {
    String policy =
        """
        grant {
          permission java.net.SocketPermission "127.0.0.1", "connect";
          permission java.util.PropertyPermission "*", "read";
        };
        """;
    String pooled =
        "  - {name: cookies, method: java.net.CookieHandler.getDefault, bulkhead: {maxThreadPoolSize: 1}}";
    return App.withRules(RULES + pooled)
        .file("app.policy", policy + agentGrant)
        .flags("-Djava.security.manager", "-Djava.security.policy=app.policy")
        .tolerating("Security Manager");
  }
}
