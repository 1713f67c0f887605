package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import legacy.methods.Shapes;
import legacy.startup.Greeter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A rule, or a part of one, that can have no effect says so. */
class IdleRulesIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
      rules:
        - {name: misspelt, method: legacy.startup.Greeter.gret, bulkhead: true}
        - {name: blind, http: "*", circuitBreaker: true}
        - {name: locked, method: legacy.methods.Shapes.synchronizedMethod, bulkhead: true}
        - {name: unfit, method: legacy.methods.Shapes.staticMethod, fallback: [{method: noSuchMethod}]}
      """)
          .start();

  @Test
  void aClassThatLoadsWithoutTheNamedMethod() {
    app.call(Greeter.class, "greet").value();

    assertThat(app.awaitLog("WARN", "misspelt")).contains("Greeter", "gret");
  }

  @Test
  void aBreakerThatCannotSeeAHang() {
    assertThat(app.awaitLog("rules.yml:3:", "cannot see a hang"))
        .contains("slowCallDurationThreshold", "timeout");
  }

  @Test
  void aBulkheadInsideALock() {
    app.call(Shapes.class, "call", "synchronized");

    assertThat(app.awaitLog("WARN", "locked")).contains("synchronized", "caller");
  }

  @Test
  void aFallbackThatDoesNotFit() {
    assertThat(app.call(Shapes.class, "call", "static").thrown().message())
        .isEqualTo("static is broken");

    assertThat(app.awaitLog("WARN", "unfit")).contains("noSuchMethod");
  }
}
