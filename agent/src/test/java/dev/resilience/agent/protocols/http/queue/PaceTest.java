package dev.resilience.agent.protocols.http.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PaceTest {
  private static final long MS = 1_000_000;
  private static final long TIMEOUT = 5000 * MS;

  private final Pace pace = new Pace(0);
  private long now;

  /** Delivers as many as the pace allows, to a target that works on this many at once. */
  private long round(int capacity) {
    int width = pace.atOnce();
    long took = 200 * MS * Math.max(capacity, width) / capacity;
    now += took;
    for (int i = 0; i < width; i++) {
      pace.answered(took, 0, width, TIMEOUT, now);
    }
    return took;
  }

  @Test
  void aTargetThatKeepsUpGetsMoreAndMoreAtOnce() {
    assertThat(pace.atOnce()).isOne();
    for (int i = 0; i < 20; i++) {
      round(1000);
    }
    assertThat(pace.atOnce()).isEqualTo(Pace.MOST_AT_ONCE);
    assertThat(pace.status().latencyNanos).isEqualTo(200 * MS);
  }

  @Test
  void aTargetThatSlowsDownUnderLoadIsNotDrivenIntoItsTimeout() {
    for (int i = 0; i < 200; i++) {
      assertThat(round(5)).isLessThan(1000 * MS);
    }
  }

  @Test
  void aLimitThatCostRequestsIsApproachedSlowly() {
    while (pace.atOnce() < 40) {
      round(1000);
    }
    pace.overloaded(40);
    pace.failed(now, true, 0, now);
    for (int i = 0; i < 8; i++) {
      round(1000);
    }
    assertThat(pace.atOnce()).isBetween(31, 39);
  }

  @Test
  void aFailingTargetIsTriedEverySecondOrAfterATenthOfItsOutage() {
    List<Long> waits = new ArrayList<>();
    while (now < 200_000 * MS) {
      pace.failed(now, false, 0, now);
      long wait = pace.waitNanos(now);
      assertThat(wait).isLessThanOrEqualTo(Math.max(1000 * MS, now / 10));
      waits.add(wait / MS);
      now += wait;
    }
    assertThat(waits).startsWith(250L, 500L, 1000L, 1000L).endsWith(10_000L);
  }

  @Test
  void deliveriesThatFailTogetherAreOneFailureAndAnAnswerEndsTheWait() {
    round(1000);
    for (int i = 0; i < 10; i++) {
      pace.failed(now, false, 0, now + MS);
    }
    assertThat(pace.isFailing()).isFalse();
    assertThat(pace.waitNanos(now + MS)).isEqualTo(250 * MS);

    pace.answered(200 * MS, 0, 1, TIMEOUT, now + 2 * MS);
    assertThat(pace.waitNanos(now + 2 * MS)).isNotPositive();
  }

  @Test
  void anAnswerToAnotherRequestDoesNotEndARetryAfter() {
    pace.failed(0, false, 3000 * MS, 0);
    pace.answered(MS, 0, 1, TIMEOUT, 1000 * MS);

    assertThat(pace.waitNanos(1000 * MS)).isEqualTo(2000 * MS);
  }

  @Test
  void aHoldIsTwiceTheLatencyWithinItsLimitAndBriefWhileTheTargetFails() {
    HoldTime hold = new HoldTime(0, 1000 * MS, 30 * MS);

    assertThat(hold.span(new TargetStatus(false, 200 * MS), 0).endNanos).isEqualTo(400 * MS);
    assertThat(hold.span(new TargetStatus(false, 900 * MS), 0).endNanos).isEqualTo(1000 * MS);
    assertThat(hold.span(TargetStatus.UNKNOWN, 0).endNanos).isEqualTo(60 * MS);
    assertThat(hold.span(new TargetStatus(true, 40 * MS), 0).endNanos).isEqualTo(10 * MS);
    assertThat(hold.span(new TargetStatus(true, 900 * MS), 0).endNanos).isEqualTo(50 * MS);
  }

  @Test
  void callsOverlappedOnlyIfBothClocksSaySo() {
    CallSpan first = new CallSpan(0, 400 * MS, 0, 400);

    assertThat(first.overlaps(new CallSpan(300 * MS, 700 * MS, 300, 700))).isTrue();
    assertThat(first.overlaps(new CallSpan(500 * MS, 900 * MS, 100, 500)))
        .as("clock set back")
        .isFalse();
    assertThat(first.overlaps(new CallSpan(300 * MS, 700 * MS, 90_000, 90_400)))
        .as("reboot")
        .isFalse();
    assertThat(first.overlaps(CallSpan.UNKNOWN)).isFalse();
    assertThat(CallSpan.UNKNOWN.overlaps(CallSpan.UNKNOWN)).isFalse();
  }
}
