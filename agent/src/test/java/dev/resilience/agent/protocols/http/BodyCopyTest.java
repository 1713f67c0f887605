package dev.resilience.agent.protocols.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.runtime.HeapBudget;
import org.junit.jupiter.api.Test;

class BodyCopyTest {
  private static final byte[] LARGE = new byte[100_000];

  @Test
  void aCopyTakesNothingPastItsOwnLimit() {
    BodyCopy copy = new BodyCopy(3);
    assertThat(copy.tryAdd(new byte[] {1, 2}, 0, 2)).isTrue();
    assertThat(copy.tryAdd(new byte[] {3, 4}, 0, 2)).isFalse();
    assertThat(copy.toByteArray()).containsExactly(1, 2);
  }

  @Test
  void copiesShareOneBudgetUntilTheyAreReleased() {
    HeapBudget.Reservation others = HeapBudget.BODIES.reserveFor(this);
    try {
      assertThat(others.tryGrow(HeapBudget.BODIES.bytes - LARGE.length)).isTrue();
      BodyCopy first = new BodyCopy(1 << 20);
      BodyCopy second = new BodyCopy(1 << 20);
      assertThat(first.tryAdd(LARGE, 0, LARGE.length)).isTrue();
      assertThat(second.tryAdd(LARGE, 0, LARGE.length)).isFalse();
      first.release();
      assertThat(second.tryAdd(LARGE, 0, LARGE.length)).isTrue();
      second.release();
    } finally {
      others.release();
    }
  }
}
