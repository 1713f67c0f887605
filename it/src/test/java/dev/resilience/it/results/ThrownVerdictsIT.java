package dev.resilience.it.results;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import dev.resilience.it.ops.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.naming.NamingException;
import legacy.results.Directories;
import legacy.results.Throwing;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fallback answers only failures, so it shows each verdict. */
class ThrownVerdictsIT {
  private static final String RULES =
      """
      rules:
        - {name: feign, method: legacy.results.Throwing.Shop.item, fallback: [{value: failed}]}
        - {name: responses, method: [legacy.results.Throwing.Shop.response, legacy.results.Throwing.later], fallback: [{value: null}]}
        - name: others
          method: [legacy.results.Throwing.spring, legacy.results.Throwing.wrapped, legacy.results.Throwing.retrofit, legacy.results.Throwing.ownTimeout, legacy.results.Directories.read]
          fallback: [{value: failed}]
        - {name: listed, method: legacy.results.Throwing.listed, recordExceptions: [HttpServerErrorException], fallback: [{value: failed}]}
        - {name: busy, method: legacy.results.Throwing.busy, retry: {idempotent: true, waitDuration: 1ms, retryExceptions: [Busy]}}
        - {name: hangs, method: legacy.results.Throwing.hangs, timeout: 50ms, fallback: [{method: afterHang}]}
      """;

  private static final String JDK_INTERFACE =
      "rules: [{name: jndi, method: javax.naming.directory.DirContext.getAttributes, mode: forcedOpen}]";

  @AutoClose static final Server server = Server.start();

  @AutoClose
  static final App app =
      App.withRules(RULES)
          .libraries(
              "io.github.openfeign:feign-core:11.10",
              "org.springframework:spring-web:5.3.39",
              "com.squareup.retrofit2:retrofit:2.9.0")
          .start();

  @ParameterizedTest
  @ValueSource(strings = {"feign", "spring", "wrapped", "retrofit"})
  void anExceptionWithAnHttpStatusGetsTheVerdictOfThatStatus(String client) {
    server.on("/404", Reply.status(404));
    server.on("/503", Reply.status(503));
    app.call(Throwing.class, client, server.url("/404")).thrown(RuntimeException.class);
    assertThat(app.call(Throwing.class, client, server.url("/503")).text()).isEqualTo("failed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"feignResponse", "retrofitResponse"})
  void aResponseThatIsReturnedGetsTheVerdictOfItsStatus(String client) {
    server.on("/404", Reply.status(404));
    server.on("/503", Reply.status(503));
    assertThat(app.call(Throwing.class, client, server.url("/404")).number()).isEqualTo(404);
    assertThat(app.call(Throwing.class, client, server.url("/503")).number()).isZero();
  }

  @Test
  void anExceptionThatTheRuleListsCountsOrIsRetriedWhateverItsDefault() {
    assertThat(app.call(Throwing.class, "listed").text()).isEqualTo("failed");
    assertThat(app.call(Throwing.class, "busy").number()).isEqualTo(3);
  }

  @Test
  void aHangThatTheApplicationsOwnTimeoutEndsIsAFailure() {
    assertThat(app.call(Throwing.class, "ownTimeout").text()).isEqualTo("failed");
    assertThat(app.call(Directories.class, "read", 50).text()).isEqualTo("failed");
  }

  @Test
  void aFallbackThatTakesATimeoutExceptionAnswersTheAgentsTimeout() {
    assertThat(app.call(Throwing.class, "awaitHang").text()).isEqualTo("after a timeout");
  }

  @Test
  void aRuleOnAnInterfaceOfTheJdkGuardsTheFirstCall() {
    try (App fresh = App.withRules(JDK_INTERFACE).start()) {
      assertThat(fresh.call(Directories.class, "read", 50).thrown(NamingException.class).message())
          .contains("rejected the call");
    }
  }

  @Test
  void checkAcceptsAnInterfaceThatAProxyOrTheJdkImplements(@TempDir Path desk) throws IOException {
    Files.writeString(
        desk.resolve("rules.yml"),
        """
        rules:
          - {name: proxy, method: legacy.results.Throwing.Shop.item, timeout: 1s}
          - {name: jdk, method: [javax.naming.directory.DirContext.lookup, java.rmi.registry.Registry.list], timeout: 1s}
        """);
    assertThat(
            Cli.in(desk, "check", "rules.yml", "--classpath", Build.applicationClasses())
                .succeeded())
        .contains("weaves legacy.results.Throwing$Shop.item(), in each proxy")
        .contains("weaves javax.naming.directory.DirContext.lookup(java.lang.String)")
        .contains("weaves java.rmi.registry.Registry.list()");
  }
}
