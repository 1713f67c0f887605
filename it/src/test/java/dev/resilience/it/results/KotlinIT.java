package dev.resilience.it.results;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Libraries;
import dev.resilience.it.ops.Cli;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.results.Compiled;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs what Kotlin's own compiler makes of Bank.kt. */
class KotlinIT {
  private static final String STANDARD_LIBRARY = "org.jetbrains.kotlin:kotlin-stdlib:2.2.0";
  private static final String COROUTINES =
      "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2";

  private static final String RULES =
      """
      policies:
        again: {retry: {maxAttempts: 3, waitDuration: 1ms, budget: false, idempotent: true}}
        once: {rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1h}}
      rules:
        - {name: retry, method: ["bank.Bank.retried(int, String)", bank.Bank.token, bank.Bank.result, bank.Rates.rate, bank.Vault.open], policy: again}
        - {name: breaker, method: bank.Bank.broken, circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, waitDurationInOpenState: 1h}, timeout: 1m}
        - {name: once, method: bank.Bank.once, policy: once}
        - {name: wrapped, method: bank.Accounts.balance, policy: once}
        - {name: timeout, method: [bank.Bank.limited, bank.Bank.deaf, bank.Bank.shared], timeout: 500ms}
        - {name: patient, method: [bank.Bank.patient, bank.Bank.emitting], timeout: 1m}
        - {name: waiting, method: bank.Bank.waiting, retry: {waitDuration: 1h, exponentialMaxWaitDuration: 1h, idempotent: true}}
        - {name: hedge, method: bank.Bank.hedged, hedge: {delay: 20ms, idempotent: true}}
        - {name: value, method: [bank.Bank.number, bank.Bank.nothing, bank.Bank.impatient], fallback: [{value: 7}]}
        - {name: later, method: bank.Bank.replaced, fallback: [{method: spareLater}]}
        - {name: use, method: bank.Lease.use, timeout: 200ms}
        - {name: lease, method: bank.Lease.*, mode: forcedOpen}
        - {name: shadow, method: bank.Bank.watched, mode: shadow, policy: again, circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2}, timeout: 1m, fallback: [{value: spare}]}
        - {name: twins, method: bank.Bank.ambiguous, fallback: [{method: twin}]}
        - {name: names, method: ["bank.Bank.byToken(Token)", bank.Bank.hidden], fallback: [{method: spare}]}
      """;

  /** The compiler loads thousands of classes, which need no verifying. */
  private static final String[] QUICK_START = {
    "-Xms256m", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"
  };

  private static final Path CLASSES = compile();

  @AutoClose
  static final App app =
      App.withRules(RULES).jars(STANDARD_LIBRARY, COROUTINES).classPath(CLASSES).start();

  private static Path compile() {
    String libraries =
        Stream.of(
                Libraries.jars(STANDARD_LIBRARY),
                Libraries.jars(COROUTINES),
                List.of(Build.applicationClasses()))
            .flatMap(List::stream)
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));
    try (InputStream source = KotlinIT.class.getResourceAsStream("Bank.kt");
        Jvm compiler =
            App.plain()
                .file("Bank.kt", new String(source.readAllBytes(), StandardCharsets.UTF_8))
                .flags(QUICK_START)
                .libraries("org.jetbrains.kotlin:kotlin-compiler-embeddable:2.2.0")
                .run(
                    "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
                    "-no-stdlib",
                    "-no-reflect",
                    "-nowarn",
                    "-cp",
                    libraries,
                    "-d",
                    "classes",
                    "Bank.kt")) {
      assertThat(compiler.awaitExit()).as(compiler::toString).isZero();
      return compiler.folder().resolve("classes");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String seen(String name, String... arguments) {
    return app.call(Compiled.class, "call", name, arguments).text();
  }

  @Test
  void aRetryRunsTheWholeFunctionWithItsArgumentsOnTheCallersDispatcher() {
    assertThat(seen("retry")).isEqualTo("ok! [42 on teller, 42 on teller, 42 on teller] teller");
  }

  @Test
  void failuresAfterASuspensionOpenTheBreaker() {
    assertThat(seen("breaker")).isEqualTo("[failed: down, failed: down, rejected]");
  }

  @Test
  void neitherAResumptionNorTheFunctionInsideAWrapperIsANewCall() {
    assertThat(seen("onePassage")).isEqualTo("done rejected");
    assertThat(seen("wrapped")).isEqualTo("ok");
  }

  @Test
  void aTimeoutCancelsTheFunctionAndNotItsCaller() {
    assertThat(seen("timeout")).isEqualTo("timed out, locked: false, active: true");
  }

  @Test
  void aTimeoutFreesTheCallersScopeOfAFunctionThatCannotBeCancelled() {
    assertThat(seen("deaf")).isEqualTo("timed out");
  }

  @Test
  void aTimeoutSparesTheFutureThatTheFunctionAwaits() {
    assertThat(seen("shared")).isEqualTo("timed out, cancelled: false");
  }

  @Test
  void aCancelledCallerGoesOnOnlyAfterTheFunctionHasCleanedUp() {
    assertThat(seen("cancel")).isEqualTo("[cleaned up, caller left] after 1");
  }

  @Test
  void nothingIsRejectedThatAFunctionCallsToGiveSomethingBack() {
    assertThat(seen("release")).isEqualTo("ok rejected");
  }

  @Test
  void nothingIsRejectedThatAFinallyBlockCallsAfterATimeout() {
    assertThat(seen("cleanUp")).isEqualTo("timed out, ok");
  }

  @Test
  void aShadowRuleCountsFailuresAndChangesNoCall() {
    assertThat(seen("shadow")).isEqualTo("[failed: down, failed: down, failed: down, ok]");
    app.awaitLog("shadow", "CLOSED -> OPEN");
  }

  @Test
  void aCancelEndsTheWaitForARetry() {
    assertThat(seen("cancelWait")).isEqualTo("null");
  }

  @Test
  void aTimeoutInsideTheFunctionIsAFailure() {
    assertThat(seen("ownTimeout")).isEqualTo("7");
  }

  @Test
  void aFunctionUnderATimeoutMayEmitIntoAFlow() {
    assertThat(seen("emit")).isEqualTo("[1, 2]");
  }

  @Test
  void aHedgeAnswersForAnAttemptThatHangs() {
    assertThat(seen("hedge")).isEqualTo("ok");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {"now now", "ok ok", "fail,now now", "nowFail,ok ok"})
  void aValueClassReachesTheCallerWhetherOrNotAnAttemptSuspends(String steps, String expected) {
    assertThat(seen("token", steps)).isEqualTo(expected);
    assertThat(seen("result", steps)).isEqualTo(expected);
  }

  @Test
  void aLoopOfCallsThatDoNotSuspendDoesNotFillTheStack() {
    assertThat(seen("loop")).isEqualTo("60000");
  }

  @Test
  void aFailedResultStaysAResult() {
    assertThat(seen("result", "nowFail")).isEqualTo("holds failed: down");
  }

  @Test
  void aFallbackMayBeAValueOrAnotherSuspendFunction() {
    assertThat(seen("fallbacks")).isEqualTo("[8, kotlin.Unit, spare for down]");
  }

  @Test
  void aFallbackWhoseOverloadsDifferOnlyInValueClassesIsNotGuessedAt() {
    assertThat(seen("twins")).isEqualTo("failed: a");
    app.awaitLog("WARN", "twins", "differ only in their value classes");
  }

  @Test
  void aLambdaOfAFunctionalInterfaceIsGuarded() {
    assertThat(seen("lambda")).isEqualTo("ok");
    assertThat(seen("lambdaOfValueClass")).isEqualTo("ok");
  }

  @Test
  void functionsAndFallbacksGoByTheirNamesInTheSource(@TempDir Path desk) throws IOException {
    assertThat(seen("names")).isEqualTo("[spare for a, spare for b]");
    Files.writeString(desk.resolve("rules.yml"), RULES);
    assertThat(Cli.in(desk, "check", "rules.yml", "--classpath", CLASSES).succeeded())
        .contains("weaves bank.Bank.hidden(java.lang.String)", "weaves bank.Bank.token(");
  }
}
