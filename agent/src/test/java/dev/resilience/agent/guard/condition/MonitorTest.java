package dev.resilience.agent.guard.condition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.observe.Watched;
import dev.resilience.agent.observe.log.Outages;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.read.InvalidRulesException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorTest {
  private static final long SECOND = 1_000_000_000;

  private final Watched watched = new Watched(rules("circuitBreaker: true"));
  private final Guard guard = watched.guard("shop:80");
  private final Outages log = new Outages(watched.rulebook);

  MonitorTest() throws InvalidRulesException {}

  private static String rules(String settings) {
    return "rules: [{name: web, http: '*', " + settings + "}]";
  }

  private void eachSecond(int seconds, Runnable calls) {
    for (int second = 0; second < seconds; second++) {
      calls.run();
      watched.pass(1);
      log.tick();
    }
  }

  private Assessment assertIs(Condition condition, String reason) {
    Assessment seen = guard.monitor.assess();
    assertThat(seen.condition()).isEqualTo(condition);
    assertThat(seen.reason()).isEqualTo(reason);
    return seen;
  }

  private List<String> logged() {
    return watched.recentEvents.after(0).values().stream()
        .filter(event -> event.type.equals("condition"))
        .map(event -> event.message.replaceFirst("since \\S+Z", "since T"))
        .toList();
  }

  @Test
  void aHangIsNamedWithItsStuckCallsAndEndsThoughTheyNeverDo() throws Exception {
    watched.apply(rules("mode: shadow, timeout: 10s, bulkhead: true"));
    eachSecond(10, () -> watched.answer(guard, 1));
    eachSecond(75, () -> guard.traffic.start(0));

    Assessment seen = assertIs(Condition.HANGING, "72 calls are stuck, the oldest for 1m 14s");
    assertThat(seen.since()).isEqualTo(11 * SECOND);
    assertThat(guard.inFlight()).isEqualTo(75);

    eachSecond(7, () -> watched.answer(guard, 1));
    assertIs(
        Condition.RECOVERING,
        "the target answers again; 75 calls are stuck, the oldest for 1m 21s");
    assertThat(logged())
        .containsExactly(
            "the target has been hanging since T: 3 calls are stuck, the oldest for 5s",
            "the target is recovering now");
  }

  @Test
  void oneLongCallAmongAnsweredOnesIsNoHang() {
    eachSecond(10, () -> watched.answer(guard, 1));
    guard.traffic.start(0);
    for (int second = 0; second < 30; second++) {
      eachSecond(1, () -> watched.answer(guard, 1));
      assertThat(guard.monitor.latest()).isEqualTo(Condition.HEALTHY);
    }
    assertThat(guard.monitor.assess().stuck()).isOne();
  }

  /** Four polls wait for 20 s, and the conditions of that time are returned. */
  private Set<Condition> poll(int quickCallsASecond) {
    int[] marks = new int[4];
    Arrays.setAll(marks, call -> guard.traffic.start(0));
    Set<Condition> seen = EnumSet.noneOf(Condition.class);
    for (int second = 0; second < 20; second++) {
      eachSecond(1, () -> watched.answer(guard, quickCallsASecond));
      seen.add(guard.monitor.latest());
    }
    for (int mark : marks) {
      guard.traffic.end(mark, Verdict.HEALTHY, 20 * SECOND);
      guard.counters.add(Count.SUCCESSFUL);
    }
    return seen;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 100})
  void longPollsAreLearntThoughTheyOutlastAShadowsTimeout(int quickCalls) throws Exception {
    watched.apply(rules("mode: shadow, timeout: 10s"));
    poll(quickCalls);
    poll(quickCalls);
    poll(quickCalls);
    for (int round = 0; round < 3; round++) {
      assertThat(poll(quickCalls)).noneMatch(Condition::isTrouble);
    }
    assertThat(poll(quickCalls)).containsOnly(Condition.HEALTHY);

    eachSecond(quickCalls == 0 ? 50 : 13, () -> guard.traffic.start(0));
    assertThat(guard.monitor.latest()).isEqualTo(Condition.HANGING);
  }

  @Test
  void aQuickTargetThatHasBecomeSlowIsNotTakenForALongPoll() throws Exception {
    watched.apply(rules("mode: shadow, timeout: 10s"));
    eachSecond(60, () -> watched.answer(guard, 1));
    for (int round = 0; round < 10; round++) {
      assertThat(poll(0)).contains(Condition.HANGING);
    }
  }

  @Test
  void theEndOfAHangIsNotLoggedAsANewOutage() {
    eachSecond(10, () -> watched.answer(guard, 1));
    int mark = guard.traffic.start(0);
    eachSecond(30, () -> {});
    eachSecond(30, () -> watched.fail(guard, "java.sql.SQLTransientConnectionException"));
    guard.traffic.end(mark, Verdict.HEALTHY, 60 * SECOND);
    eachSecond(10, () -> watched.answer(guard, 1));

    assertThat(logged())
        .containsExactly(
            "the target has been hanging since T: 1 call has been stuck for 5s",
            "the target is recovering now");
  }

  @Test
  void callsThatAlwaysTakeLongAreNoHang() {
    for (int poll = 0; poll < 3; poll++) {
      int mark = guard.traffic.start(0);
      watched.pass(20);
      assertThat(guard.monitor.latest() == Condition.HANGING).isEqualTo(poll == 0);
      guard.traffic.end(mark, Verdict.HEALTHY, 20 * SECOND);
      guard.counters.add(Count.SUCCESSFUL);
    }
  }

  @Test
  void statementsThatHangWhileConnectionsAreStillLentAreAHang() {
    eachSecond(10, () -> watched.answer(guard, 1));
    eachSecond(
        8,
        () -> {
          watched.answer(guard, 1);
          guard.traffic.start(0);
        });
    assertIs(Condition.HANGING, "5 calls are stuck, the oldest for 7s");
  }

  @Test
  void anOpenBreakerGivesTheCurrentCauseAndTheLogTellsOfItsChange() {
    watched.fail(guard, "HTTP 503");
    guard.plan().breaker.trip("10 of 10 calls failed, last: HTTP 503");
    eachSecond(5, () -> {});
    eachSecond(30, () -> watched.fail(guard, "java.net.ConnectException"));

    String reason = "10 of 10 calls failed, last: java.net.ConnectException";
    assertIs(Condition.DOWN, reason);
    assertThat(logged())
        .containsExactly("the target has been down since T, and the cause has changed: " + reason);
  }

  @Test
  void failuresWithNoBreakerHaveAStartAndACauseAndEndSoon() throws Exception {
    watched.apply(rules("timeout: 1s"));
    eachSecond(30, () -> watched.answer(guard, 10));
    eachSecond(90, () -> watched.fail(guard, "HTTP 503"));

    Assessment seen =
        assertIs(Condition.FAILING, "the last 90 attempts failed, over 1m 30s, last: HTTP 503");
    assertThat(seen.since()).isEqualTo(30 * SECOND);

    eachSecond(5, () -> watched.answer(guard, 1));
    assertIs(Condition.RECOVERING, "the target answers again");
    eachSecond(60, () -> watched.answer(guard, 1));
    assertIs(Condition.HEALTHY, "");
  }

  @Test
  void aSteadyTenthOfFailuresStaysDegradedSinceItsFirst() {
    watched.pass(7);
    for (int second = 0; second < 200; second++) {
      eachSecond(
          1,
          () -> {
            watched.fail(guard, "HTTP 500");
            watched.answer(guard, 9);
          });
      assertThat(guard.monitor.latest()).isEqualTo(Condition.DEGRADED);
    }
    assertThat(guard.monitor.assess().since()).isEqualTo(7 * SECOND);
  }

  @Test
  void aHealthyTargetBehindOurOwnLimitIsNotBlamed() throws Exception {
    watched.apply(rules("bulkhead: {maxConcurrentCalls: 1}"));
    eachSecond(
        4,
        () -> {
          watched.answer(guard, 1);
          guard.counters.add(Count.REJECTED_BULKHEAD);
        });
    assertIs(
        Condition.LIMITED,
        "the rule's own bulkhead rejected 4 of 8 recent calls, and the target answers the others");
  }

  @Test
  void aBreakerThatClosesIsRecoveringAtOnce() {
    eachSecond(10, () -> watched.fail(guard, "HTTP 503"));
    guard.counters.add(Count.REJECTED_OPEN);
    watched.outage(guard);

    assertIs(Condition.RECOVERING, "the target answers again");
  }

  @Test
  void aDrillIsToBlameUntilARealProbeFails() throws Exception {
    watched.apply(rules("circuitBreaker: true, inject: {status: 503}"));
    guard.counters.add(Count.FAILED);
    guard.monitor.failed("HTTP 503", true);
    guard.plan().breaker.trip("all failed");
    watched.apply(rules("circuitBreaker: true"));
    watched.pass(100);
    assertIs(
        Condition.DRILL, "a drill opened the breaker, and has ended: all failed, last: HTTP 503");

    watched.fail(guard, "HTTP 502");
    assertIs(Condition.DOWN, "all failed, last: HTTP 502");
  }

  @Test
  void answersThatStallAreFailures() throws Exception {
    watched.apply(rules("idleTimeout: 1s"));
    eachSecond(
        4,
        () -> {
          watched.answer(guard, 1);
          guard.recordStall();
        });
    assertIs(Condition.FAILING, "4 of 8 recent attempts failed, last: idle timeout");
  }

  @Test
  void ignoredOutcomesAreCalls() {
    guard.counters.add(Count.IGNORED);
    watched.pass(10);

    assertIs(Condition.HEALTHY, "");
    assertThat(guard.monitor.trend.lastMinute(Series.CALLS)).isOne();
  }

  @Test
  void theTimelineFollowsTheModeAndThenForgets() throws Exception {
    watched.pass(6);
    watched.apply(rules("circuitBreaker: true, mode: forcedOpen"));
    watched.pass(10);
    watched.apply(rules("circuitBreaker: true"));
    guard.plan().breaker.trip("a test");
    watched.pass(5);
    watched.apply(rules("circuitBreaker: true, mode: off"));
    watched.pass(10);
    assertThat(guard.monitor.trend.conditions()).matches("-{173}ippooxx");
    assertThat(guard.monitor.trend.breakerStates()).matches("-{173}coooo--");

    watched.clock.advanceMillis(86_400_000);
    watched.pass(1);
    assertThat(guard.monitor.trend.conditions()).matches("x{180}");
  }

  @Test
  void eachSlotHasItsPeakAndTheLimitOfItsTime() throws Exception {
    for (int limit : new int[] {5, 2}) {
      watched.apply(rules("bulkhead: {maxConcurrentCalls: " + limit + "}"));
      for (int slot = 0; slot < 2; slot++) {
        int[] marks = new int[limit];
        Arrays.setAll(marks, call -> guard.traffic.start(0));
        Arrays.stream(marks).forEach(mark -> guard.traffic.end(mark, Verdict.HEALTHY, 1));
        watched.pass(5);
      }
    }
    assertThat(guard.monitor.trend.values(Series.IN_FLIGHT)).endsWith(5.0, 5.0, 2.0, 2.0);
    // The reload came in the third slot, which has the higher of its two limits.
    assertThat(guard.monitor.trend.values(Series.LIMIT)).endsWith(5.0, 5.0, 5.0, 2.0);
  }
}
