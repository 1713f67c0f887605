package dev.resilience.it.results;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import legacy.results.Lambdas;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LambdasIT {
  private static final String RULES =
      """
      policies:
        again: {retry: {maxAttempts: 2, waitDuration: 1ms, budget: false, idempotent: true}}
      rules:
        - {name: quotes, method: legacy.results.Lambdas.Quotes.quote, policy: again, fallback: [{method: spare}]}
        - {name: makers, method: [legacy.results.Lambdas.made, legacy.results.Lambdas.stateless], timeout: 1m}
        - {name: source, method: legacy.results.Lambdas.Source.read, policy: again, fallback: [{value: spare}]}
      """;

  @AutoClose static final App app = App.withRules(RULES).start();

  @ParameterizedTest
  @ValueSource(strings = {"constant", "capturing", "reference", "serialized"})
  void aLambdaOfANamedInterfaceIsGuarded(String how) {
    assertThat(app.call(Lambdas.class, "quote", how).text())
        .isEqualTo("spare for 7 at 0.5 after 2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void soIsOneOfASubtypeThatNarrowsTheMethod(boolean throughSupertype) {
    assertThat(app.call(Lambdas.class, "read", throughSupertype).text()).isEqualTo("spare after 2");
  }

  @Test
  void aLambdaThatCapturesNothingStaysOneObject() {
    assertThat(app.call(Lambdas.class, "isOneObject").value()).isEqualTo(true);
  }

  @Test
  void aSerializableMethodReferenceStillTellsWhichMethodItNames() {
    assertThat(app.call(Lambdas.class, "referredMethod").text()).isEqualTo("bound");
  }

  @Test
  void aRuleThatComesLaterGuardsNewLambdasAndWarnsOfOldOnes() {
    assertThat(app.call(Lambdas.class, "oldAndNew").text()).isEqualTo("own own");
    app.rewriteRules(
        RULES
            + "  - {name: late, method: legacy.results.Lambdas.Late.name, mode: forcedOpen, fallback: [{value: spare}]}\n");
    app.awaitLog("WARN", "legacy.results.Lambdas was loaded before", "Lambdas$Late");
    Eventually.passes(
        () -> assertThat(app.call(Lambdas.class, "oldAndNew").text()).isEqualTo("own spare"));
  }
}
