package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import legacy.startup.Greeter;
import legacy.startup.NightlyJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartupIT {
  private static final String GREETER = Greeter.class.getName();
  private static final String REFUSING =
      """
      rules:
        - {name: greeting, method: legacy.startup.Greeter.greet, mode: forcedOpen}
      """;
  private static final String NO_MATCH =
      """
      rules:
        - {name: other, method: legacy.Absent.run, mode: forcedOpen}
      """;
  private static final String BAD =
      """
      rules:
        - name: greeting
          method: legacy.startup.Greeter.greet
          mode: forcedOpen
          circuitBreaker:
            failureRateTreshold: 50%
            waitDurationInOpenState: 30
      """;

  @Test
  void aMissingFileLeavesTheApplicationRunningAndSaysItIsUnprotected() {
    Jvm jvm = finish(App.plain().agent("absent.yml"), 0);

    assertThat(jvm.stdout()).isEqualTo("hello\n");
    assertThat(jvm.logLines("ERROR", "unprotected")).hasSize(1);
    assertThat(jvm.log()).contains("absent.yml");
  }

  @Test
  void aBadFileAppliesNoRuleAndReportsEveryErrorWithItsPlace() {
    Jvm jvm = finish(App.withRules(BAD), 0);

    assertThat(jvm.stdout()).isEqualTo("hello\n");
    assertThat(jvm.logLines("ERROR", "unprotected")).hasSize(1);
    assertThat(jvm.log())
        .contains(
            "rules.yml:6:7: unknown key 'failureRateTreshold'; did you mean 'failureRateThreshold'?",
            "rules.yml:7:");
  }

  @ParameterizedTest
  @ValueSource(strings = {"absent.yml", "bad.yml"})
  void strictExitsBeforeMainWithoutGoodRules(String file) {
    Jvm jvm = finish(App.plain().file("bad.yml", BAD).agent(file + ",strict"), 1);

    assertThat(jvm.stdout()).isEmpty();
    assertThat(jvm.log()).contains("ERROR", file);
  }

  @Test
  void aGivenPathBeatsTheEnvironment() {
    Launch launch =
        App.plain()
            .file("given.yml", REFUSING)
            .file("env.yml", NO_MATCH)
            .env("RESILIENCE_RULES", "env.yml")
            .agent("given.yml,strict");

    assertThat(finish(launch, 0).stdout()).isEqualTo("refused\n");
  }

  @Test
  void theEnvironmentBeatsTheWorkingDirectory() {
    Launch launch =
        App.plain()
            .file("env.yml", REFUSING)
            .file("rules.yml", NO_MATCH)
            .env("RESILIENCE_RULES", "env.yml")
            .agent("");

    assertThat(finish(launch, 0).stdout()).isEqualTo("refused\n");
  }

  @Test
  void theWorkingDirectoryBeatsTheFileBesideTheJar() throws IOException {
    assertThat(finish(renamedJarBeside(NO_MATCH).file("rules.yml", REFUSING), 0).stdout())
        .isEqualTo("refused\n");
  }

  @Test
  void aRenamedJarFindsTheFileBesideIt() throws IOException {
    assertThat(finish(renamedJarBeside(REFUSING), 0).stdout()).isEqualTo("refused\n");
  }

  @Test
  void aSecondStartIsALoggedNoOp() {
    Jvm jvm = finish(App.withRules(NO_MATCH).file("second.yml", REFUSING).agent("second.yml"), 0);

    assertThat(jvm.stdout()).isEqualTo("hello\n");
    assertThat(jvm.logLines("[resilience]", "already")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 25})
  void theJvmPrintsNothingOfItsOwnAndExitsWhenMainEnds(int jdk) {
    Launch launch =
        App.withRules(
                """
        policies:
          all: {circuitBreaker: true, bulkhead: true, timeout: 60s}
        rules:
          - {name: web, http: "*", policy: all, retry: {waitDuration: 1ms}}
          - {name: database, jdbc: "*", policy: all}
          - {name: greeting, method: legacy.startup.Greeter.greet, policy: all}
        """)
            .jdk(jdk)
            .jars("h2");
    try (Server server = Server.start()) {
      server.on("/", Reply.status(503), Reply.ok("one"), Reply.status(503), Reply.ok("two"));
      try (Jvm jvm = launch.run(NightlyJob.class.getName(), server.url("/"))) {
        assertThat(jvm.awaitExit()).as("%s", jvm).isZero();
        assertThat(jvm.stdout()).isEqualTo("hello\n200 one\n200 two\ndone\n");
        assertThat(jvm.log().lines()).allMatch(line -> line.contains("[resilience]"));
        assertThat(jvm.log()).contains("HttpClientImpl", "JdbcStatement", GREETER);
      }
    }
  }

  private static Launch renamedJarBeside(String rules) throws IOException {
    Path folder = Files.createDirectory(Build.newFolder().resolve("with space"));
    Files.writeString(folder.resolve("rules.yml"), rules);
    return App.plain()
        .flags("-javaagent:" + Files.copy(Build.agentJar(), folder.resolve("guard.jar")));
  }

  private static Jvm finish(Launch launch, int status) {
    try (Jvm jvm = launch.run(GREETER)) {
      assertThat(jvm.awaitExit()).as("%s", jvm).isEqualTo(status);
      return jvm;
    }
  }
}
