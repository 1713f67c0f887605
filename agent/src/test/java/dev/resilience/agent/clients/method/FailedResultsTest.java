package dev.resilience.agent.clients.method;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.runtime.Events;
import dev.resilience.rules.Rule;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FailedResultsTest {
  @SuppressWarnings("serial")
  private static final class Pieces extends AtomicInteger {
    Pieces(int count) {
      super(count);
    }

    @Override
    public String toString() {
      return get() + " pieces";
    }
  }

  @Test
  void aNumberWhoseTextIsNoDecimalIsJudgedByItsValue() throws InvalidRulesException {
    String file = "rules: [{name: stock, method: shop.Stock.count, failedResults: [-1]}]";
    Rule rule = RulesReader.parse(file).rules.get(0);

    assertThat(FailedResults.include(rule, new Pieces(-1), new Events())).isTrue();
    assertThat(FailedResults.include(rule, new Pieces(3), new Events())).isFalse();
  }
}
