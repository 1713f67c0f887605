package dev.resilience.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import dev.resilience.it.ops.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import legacy.safety.CleanUps;
import legacy.safety.Lending;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GivingBackIT {
  private static final String RULES =
      """
      rules:
        - {name: client, method: legacy.safety.Lending.Client.*, mode: forcedOpen}
        - {name: timed, http: "*/hang", timeout: 100ms, circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}}
        - {name: web, http: "*", mode: forcedOpen}
      """;

  @AutoClose static final Server server = Server.start();
  @AutoClose static final App app = App.withRules(RULES).jars("jdbc-pools").start();

  private static Outcome call(App in, String method, String path) {
    return in.call(Lending.class, "call", method, server.url(path));
  }

  @ParameterizedTest
  @CsvSource({"close, pong200", "unlock, pong", "toString, pong"})
  void neitherAMethodThatGivesSomethingBackNorWhatItCallsIsRejected(String method, String answer) {
    assertThat(call(app, method, "/session").text()).isEqualTo(answer);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ping", "closeAccount"})
  void everyOtherMethodStaysUnderTheWildcard(String method) {
    assertThat(call(app, method, "/").rejected()).isTrue();
  }

  @Test
  void whatSuchAMethodCallsKeepsItsTimeoutButIsNotCounted() {
    server.on("/hang", Reply.hang());
    assertThat(call(app, "close", "/hang").thrown().message()).contains("timeout of 100ms");

    server.on("/hang", Reply.ok("well"));
    assertThat(app.call(CleanUps.class, "get", server.url("/hang")).number()).isEqualTo(200);
  }

  @Test
  void whatAPoolCallsWhileLendingAndTakingBackIsNotRejected() {
    assertThat(app.call(Lending.class, "clientsMade").number()).isOne();
    assertThat(app.call(Lending.class, "borrowFromOwnPool").text()).isEqualTo("pong");
  }

  @Test
  void checkListsWhatTheWildcardLeavesOut(@TempDir Path desk) throws IOException {
    Files.writeString(desk.resolve("rules.yml"), RULES);
    String out =
        Cli.in(desk, "check", "rules.yml", "--classpath", Build.applicationClasses()).succeeded();

    assertThat(out.lines().filter(line -> line.contains("leaves out")))
        .containsExactly(
            "  leaves out legacy.safety.Lending$Client.close(java.lang.String)",
            "  leaves out legacy.safety.Lending$Client.toString()",
            "  leaves out legacy.safety.Lending$Client.unlock()");
  }

  @Test
  void exceptLeavesAMethodToLaterRulesAndAMethodNamedInFullIsGuardedEvenIfItGivesBack() {
    String rules =
        """
        rules:
          - {name: client, method: legacy.safety.Lending.Client.*, except: [legacy.safety.Lending.Client.h*, legacy.safety.Lending.Client.closeAccount], mode: forcedOpen}
          - {name: later, method: [legacy.safety.Lending.Client.closeAccount, legacy.safety.Lending.Client.unlock], mode: forcedOpen}
        """;
    try (App other = App.withRules(rules).jars("jdbc-pools").start()) {
      assertThat(call(other, "health", "/").text()).isEqualTo("well");
      assertThat(call(other, "ping", "/").thrown().message()).startsWith("resilience: client");
      assertThat(call(other, "closeAccount", "/").thrown().message())
          .startsWith("resilience: later");
      assertThat(call(other, "unlock", "/").thrown().message()).startsWith("resilience: later");

      other.rewriteRules(rules.replace("Client.h*", "Client.ping"));
      other.awaitLog("reloaded");
      assertThat(call(other, "health", "/").rejected()).isTrue();
      assertThat(call(other, "ping", "/").text()).isEqualTo("pong");
    }
  }
}
