package dev.resilience.agent.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.read.RulesReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class HeapBudgetTest {
  @Test
  void aReservationHoldsItsBytesUntilItIsReleasedOrItsOwnerIsCollected() throws Exception {
    HeapBudget budget = new HeapBudget(100);
    HeapBudget.Reservation first = budget.reserveFor(this);
    HeapBudget.Reservation second = budget.reserveFor(this);
    assertThat(first.tryGrow(60)).isTrue();
    assertThat(second.tryGrow(41)).isFalse();

    first.release();
    assertThat(budget.reserveFor(new Object()).tryGrow(100)).isTrue();
    while (!second.tryGrow(100)) {
      System.gc();
      Thread.sleep(10);
    }
    assertThat(first.tryGrow(1)).isFalse();
  }

  @Test
  void anAnswerThatIsTooLargeToKeepTakesTheEarlierOneWithIt() throws Exception {
    FallbackSettings.LastGood settings =
        LastGood.settingsOf(
            RulesReader.parse("rules: [{name: a, http: a, fallback: [lastGood]}]").rules.get(0));
    LastGood answers = new LastGood(new LastGoodBudget(10_000));

    answers.put("call", new LastGood.Answer("small", 0, 100), settings);
    assertThat(answers.get("call", 0, settings).value).isEqualTo("small");
    answers.put("call", new LastGood.Answer("large", 0, 6000), settings);

    assertThat(answers.get("call", 0, settings)).isNull();
  }
}
