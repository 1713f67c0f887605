package dev.resilience.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.ops.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import legacy.safety.Annotated;
import legacy.safety.Buffered;
import legacy.safety.Unfollowed;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeftAloneIT {
  private static final String RULES =
      """
      rules:
        - {name: kotlin, method: legacy.safety.Unfollowed.invoke*, mode: forcedOpen}
        - {name: later, method: [legacy.safety.Unfollowed.hidden*, legacy.safety.Unfollowed.lazy*, legacy.safety.Unfollowed.later*], timeout: 1m}
        - {name: annotated, method: legacy.safety.Annotated.Plain.run, fallback: [{value: stand-in}]}
      """;

  @AutoClose static final App app = App.withRules(RULES).jars("okhttp4", "spring-jdbc5").start();

  @Test
  void theResumptionOfACoroutineIsLeftAloneWithAWarning() {
    assertThat(app.call(Unfollowed.class, "resume").number()).isEqualTo(7);
    app.awaitLog("WARN", "kotlin", "Unfollowed.invokeSuspend", "Kotlin coroutine");
  }

  @Test
  void aFutureBehindATypeVariableALazyStreamAndACallbackAreNamedInTheLog() {
    app.call(Unfollowed.class, "callEach").value();
    app.awaitLog("WARN", "Unfollowed.hiddenFuture returns a java.util.concurrent.FutureTask");
    app.awaitLog("WARN", "Unfollowed.lazyRows returns a java.util.stream.Stream");
    app.awaitLog("WARN", "Unfollowed.laterCallback takes a java.util.function.Consumer");
  }

  @Test
  void checkNamesEachAndFailsTheRuleThatGuardsNothing(@TempDir Path desk) throws IOException {
    Files.writeString(desk.resolve("rules.yml"), RULES);
    String said =
        Cli.in(desk, "check", "rules.yml", "--classpath", Build.applicationClasses()).failed();

    assertThat(said)
        .containsPattern("warning: kotlin: .*Unfollowed.invokeSuspend.* Kotlin coroutine")
        .containsPattern("warning: later: .*Unfollowed.lazyRows.* cannot follow")
        .containsPattern("warning: later: .*Unfollowed.laterCallback.* cannot follow")
        .containsPattern("kotlin: .* all that it fits is left unguarded");
  }

  @Test
  void aSendThatKafkaWouldBufferIsRejectedOnlyWhereTheRuleAsksForThat() {
    String rules =
        "rules: [{name: kafka, method: org.apache.kafka.clients.producer.Producer.send, mode: forcedOpen, rejectBuffered: false}]";
    try (App sender =
        App.withRules(rules)
            .libraries("org.apache.kafka:kafka-clients:2.8.2", "org.slf4j:slf4j-nop:1.7.36")
            .start()) {
      assertThat(sender.call(Buffered.class, "send").number()).isOne();
      sender.awaitLog("WARN", "MockProducer.send", "rejectBuffered: true");

      sender.rewriteRules(rules.replace("false", "true"));
      sender.awaitLog("reloaded");
      assertThat(sender.call(Buffered.class, "send").rejected()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"composed", "inherited"})
  void aMethodThatIsTransactionalThroughOtherAnnotationsGetsNoFallback(String which) {
    assertThat(app.call(Annotated.class, "run", which).thrown().message()).isEqualTo("half done");
    assertThat(app.call(Annotated.class, "run", "plain").text()).isEqualTo("stand-in");
  }
}
