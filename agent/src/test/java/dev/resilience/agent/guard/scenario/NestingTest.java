package dev.resilience.agent.guard.scenario;

import static dev.resilience.agent.guard.scenario.Reply.answers;
import static dev.resilience.agent.guard.scenario.Reply.fails;
import static dev.resilience.agent.guard.scenario.Reply.hangs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.runtime.TransactionCoverage;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls inside calls, and the transactions around them. */
class NestingTest {
  private static final String RETRY = "retry: {maxAttempts: 2, idempotent: true}";
  private static final String REMEDIES = RETRY + ", fallback: {value: any}";

  @ParameterizedTest
  @EnumSource
  void oneLogicalCallPassesAGuardOnce(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock = scenario.target("stock", "bulkhead: {maxConcurrentCalls: 1}");
      List<String> inner = new ArrayList<>();
      stock.will(answers("outer").doing(() -> inner.add(stock.call())));

      assertThat(stock.call()).isEqualTo("outer");
      assertThat(inner).containsExactly("ok");
      assertThat(stock.guard().counters.attempts()).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anInnerCallUsesThePermitOfASharedBulkheadThatItsCallerHolds(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      String shared = "bulkhead: {maxConcurrentCalls: 1, shared: both}";
      Target inner = scenario.target("inner", shared);
      Target outer = scenario.target("outer", shared).will(answers("outer").doing(inner::call));

      assertThat(outer.call()).isEqualTo("outer");
      assertThat(inner.attempts).hasSize(1);
      assertThat(inner.counted(Count.REJECTED_BULKHEAD)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = "BLOCKING")
  void aStopInsideAFallbackDoesNotHitTheThreadsNextCall(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target standby = scenario.target("standby", "timeout: 1h").will(Reply.hangs());
      Target inner = scenario.target("inner", "fallback: {method: other}").will(fails());
      Target outer = scenario.target("outer", "timeout: 1s");
      inner.inFallbackMethod = standby::call;
      outer.will(answers("first").doing(inner::call)).call();
      assertThat(standby.stopped).isOne();

      List<String> next = new ArrayList<>();
      outer.will(answers("second").doing(() -> next.add(inner.call()))).call();
      assertThat(next).containsExactly("ok");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void retriesDoNotMultiply(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target inner = scenario.target("inner", RETRY).will(fails(), fails());
      Target outer = scenario.target("outer", REMEDIES).will(fails().doing(inner::call));

      assertThat(outer.call()).isEqualTo("fallback");
      assertThat(inner.attempts).hasSize(2);
      assertThat(outer.attempts).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAttemptThatChangedItsCallersTransactionGetsNoRetryAndNoFallback(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Transaction callers = CallStack.current().beginTransaction(null);
      Target stock = scenario.target("stock", REMEDIES).will(fails().doing(callers::changed));

      assertThat(stock.call()).isEqualTo("failed");
      assertThat(stock.attempts).hasSize(1);
      assertThat(stock.counted(Count.FALLBACK_VALUE)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void anAttemptThatLeftItsOwnTransactionOpenGetsNoRetryAndNoFallback(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target stock =
          scenario
              .target("stock", REMEDIES)
              .will(fails().doing(() -> CallStack.current().beginTransaction(null).changed()));

      assertThat(stock.call()).isEqualTo("failed");
      assertThat(stock.attempts).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAttemptThatBeganAndEndedItsTransactionIsRetried(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Runnable wholeTransaction =
          () -> {
            Transaction own = CallStack.current().beginTransaction(CallStack.current().hold());
            own.changed();
            own.failed();
            own.end();
          };
      Target stock = scenario.target("stock", REMEDIES).will(fails().doing(wholeTransaction));

      assertThat(stock.call()).isEqualTo(driver.expects("ok", "failed"));
      assertThat(stock.counted(Count.RETRIES)).isOne();
      assertThat(CallStack.current().holdsAnything()).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aChangeInsideAnInnerCallCountsForTheOuterCallToo(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Transaction callers = CallStack.current().beginTransaction(null);
      Target inner =
          scenario.target("inner", "bulkhead: true").will(answers("done").doing(callers::changed));
      Target outer = scenario.target("outer", REMEDIES).will(fails().doing(inner::call));

      assertThat(outer.call()).isEqualTo("failed");
      assertThat(outer.attempts).hasSize(1);
    }
  }

  @Test
  void anInnerBlockingCallEndsAtTheDeadlineOfTheCallAroundIt() {
    try (Scenario scenario = new Scenario(Driver.BLOCKING)) {
      Target inner = scenario.target("inner", "timeout: 30s").will(hangs());
      List<String> outcomes = new ArrayList<>();
      Target outer =
          scenario
              .target("outer", "timeout: 2s")
              .will(fails().doing(() -> outcomes.add(inner.call())));

      assertThat(outer.call()).endsWith("timeout of 2s passed");
      assertThat(outcomes).singleElement().asString().endsWith("an outer timeout passed");
      assertThat(scenario.millis()).isEqualTo(2_000);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aCallThatItsClientDivertsIsDivertedWhileItsThreadGivesSomethingBack(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Target orders = scenario.target("orders", "fallback: {value: any}");
      orders.diverts = true;

      assertThat(Advice.exempt(orders::call)).isEqualTo("fallback");
      assertThat(orders.attempts).isEmpty();
    }
  }

  @Test
  void aCallThatItsClientDivertsIsDivertedAfterAnOuterDeadlineHasPassed() {
    try (Scenario scenario = new Scenario(Driver.BLOCKING)) {
      Target orders = scenario.target("orders", "fallback: {value: any}");
      orders.diverts = true;
      List<String> outcomes = new ArrayList<>();
      Runnable lateWrite =
          () -> {
            scenario.tasks.clock.advanceMillis(60);
            outcomes.add(orders.call());
          };
      scenario.target("outer", "timeout: 50ms").will(answers("done").doing(lateWrite)).call();

      assertThat(outcomes).containsExactly("fallback");
      assertThat(orders.attempts).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void anAttemptDuringWhichTransactionsWentUnseenGetsNoRetryAndNoFallback(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      TransactionCoverage coverage = scenario.environment.transactionCoverage;
      Target stock = scenario.target("stock", REMEDIES);
      stock.will(
          fails().doing(() -> coverage.set(false)),
          fails().doing(() -> coverage.set(true)),
          fails());

      assertThat(stock.call()).as("during a detach").isEqualTo("failed");
      assertThat(stock.call()).as("during an attach").isEqualTo("failed");
      assertThat(stock.call()).as("after it").isEqualTo("ok");
      assertThat(stock.attempts).hasSize(4);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCKING", "ASYNC"})
  void aChangeThatAnAttemptHandsToAnotherThreadCountsForThatAttempt(Driver driver) {
    try (Scenario scenario = new Scenario(driver)) {
      Transaction callers = CallStack.current().beginTransaction(null);
      Runnable elsewhere =
          () ->
              CompletableFuture.runAsync(callers::changed, task -> new Thread(task).start()).join();
      Target stock = scenario.target("stock", REMEDIES).will(fails().doing(elsewhere), fails());

      assertThat(stock.call()).isEqualTo("failed");
      callers.end();
      assertThat(stock.call()).isEqualTo("ok");
      assertThat(stock.attempts).hasSize(3);
    }
  }
}
