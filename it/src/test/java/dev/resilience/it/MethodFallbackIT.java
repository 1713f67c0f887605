package dev.resilience.it;

import static dev.resilience.it.Scripts.awaitRuns;
import static dev.resilience.it.Scripts.open;
import static dev.resilience.it.Scripts.runs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import legacy.policies.Catalogue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MethodFallbackIT {
  private static final String RULES =
      """
      fallbackJars: ['%s']
      rules:
        - {name: stock, method: legacy.policies.Catalogue.stock, fallback: [{value: -1}]}
        - {name: tags, method: legacy.policies.Catalogue.tags, fallback: [{value: empty}]}
        - {name: audit, method: legacy.policies.Catalogue.audit, fallback: [{value: null}]}
        - name: counted
          method: legacy.policies.Catalogue.counted
          circuitBreaker: {slidingWindowSize: 4, waitDurationInOpenState: 1h}
          retry: {idempotent: true, maxAttempts: 2, waitDuration: 1ms}
          fallback: [{value: spare}]
        - {name: price, method: legacy.policies.Catalogue.price, timeout: 1s, fallback: [{method: listPrice}]}
        - {name: supplied, method: legacy.policies.Catalogue.supplied, fallback: [{method: extra.Spares.spare}]}
        - name: chained
          method: legacy.policies.Catalogue.chained
          timeout: 250ms
          fallback: [{method: broken}, {method: asleep}, {value: last}, {value: never}]
        - {name: hopeless, method: legacy.policies.Catalogue.hopeless, fallback: [{method: broken}]}
        - {name: circular, method: legacy.policies.Catalogue.circular, fallback: [{method: circular}]}
        - {name: crowded, method: legacy.policies.Catalogue.crowded, fallback: [{method: held}, {value: next}]}
        - {name: upload, method: legacy.policies.Catalogue.upload, fallback: [{method: spool}]}
        - {name: search, method: legacy.policies.Catalogue.search, fallback: [{lastGood: {sameForAllCallers: true}}]}
      """;

  @AutoClose static App app;

  @BeforeAll
  static void startWithAJarThatTheApplicationLacks(@TempDir Path folder) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Spares.java"),
            """
            package extra;
            public class Spares {
              public String spare(String key, Throwable failure) {
                return "spare for " + key + ", " + legacy.policies.Script.runs(key) + " run";
              }
            }
            """);
    Path jar = folder.resolve("spares.jar");
    run(
        "javac",
        "-cp",
        Build.applicationClasses().toString(),
        "-d",
        folder.toString(),
        source.toString());
    run("jar", "cf", jar.toString(), "-C", folder.toString(), "extra");
    app = App.withRules(RULES.formatted(jar)).start();
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  private static Outcome call(String method, Object... arguments) {
    return app.call(Catalogue.class, method, arguments);
  }

  @Test
  void aValueAnswersAFailureAndNothingElse() {
    assertThat(call("stock", "fail").value()).isEqualTo(-1);
    assertThat(call("tags", "fail").texts()).isEmpty();
    assertThat(call("audit", "fail").returned()).isTrue();
    assertThat(call("stock", "fine").value()).isEqualTo(4);
    call("stock", "business").thrown(IllegalArgumentException.class);
  }

  @Test
  void aFallbackHidesNothingFromTheRetryOrTheBreaker() {
    assertThat(app.repeat(5, Catalogue.class, "counted", "fail-counted"))
        .map(Outcome::text)
        .containsOnly("spare");
    assertThat(runs(app, "fail-counted")).isEqualTo(4);
    app.awaitLog("counted", "CLOSED -> OPEN");
  }

  @Test
  void aBareNameMeansTheSameObjectAndTheOverloadThatTakesTheFailure() {
    assertThat(call("priceIn", "north", "fail-price").text())
        .isEqualTo("north fail-price after fail-price");
    assertThat(call("priceIn", "north", "sleep-price").text()).isEqualTo("plain sleep-price");
  }

  @Test
  void aFallbackJarSuppliesAClassThatSeesTheApplication() {
    assertThat(call("supplied", "fail-jar").text()).isEqualTo("spare for fail-jar, 1 run");
  }

  @Test
  void aFallbackThatFailsOrHangsPassesOnToTheNext() {
    Outcome outcome = call("chained", "fail-chain");

    assertThat(outcome.text()).isEqualTo("last");
    assertThat(outcome.leftInterrupted()).isFalse();
    app.awaitLog("chained", "fallback failed with java.lang.UnsupportedOperationException");
  }

  @Test
  void whenNoneAnswersTheCallerGetsTheOriginalFailure() {
    assertThat(call("hopeless", "fail-all").thrown(IllegalStateException.class).message())
        .isEqualTo("fail-all");
  }

  @Test
  void aMethodIsNotItsOwnFallback() {
    call("circular", "fail-circle").thrown(IllegalStateException.class);

    assertThat(runs(app, "fail-circle")).isOne();
    app.awaitLog("circular", "does not fit");
  }

  @Test
  void callersDoNotPileUpInAFallbackThatHangs() {
    List<Running> calls =
        new ArrayList<>(app.startMany(10, Catalogue.class, "crowded", "fail-crowd"));
    awaitRuns(app, "hold after fail-crowd", 10);
    open(app, "hold after fail-late");

    Eventually.until(
        "it is passed over",
        () ->
            calls.add(app.start(Catalogue.class, "crowded", "fail-crowd"))
                && calls.stream().anyMatch(Running::isDone));
    assertThat(calls)
        .filteredOn(Running::isDone)
        .map(call -> call.await().text())
        .containsOnly("next");
    open(app, "hold after fail-crowd");
    Eventually.passes(
        () -> assertThat(call("crowded", "fail-late").text()).isEqualTo("hold after fail-late"));
  }

  @Test
  void aFallbackIsNotGivenAStreamThatTheFailedAttemptHasEatenInto() {
    call("uploadText", "whole").thrown(IOException.class);
    app.awaitLog("upload", "stream, reader or iterator");
  }

  @Test
  void lastGoodGivesTheAnswerOfTheSameReceiverAndArgumentsAsItWasGiven() {
    call("find", "east", "tea");
    call("find", "east", "jam");
    call("goDown", "east");
    call("goDown", "west");

    assertThat(app.repeat(2, Catalogue.class, "find", "east", "tea"))
        .map(Outcome::text)
        .containsOnly("[east, tea]");
    call("find", "east", "rum").thrown(IllegalStateException.class);
    call("find", "west", "tea").thrown(IllegalStateException.class);
  }
}
