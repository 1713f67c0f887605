package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import legacy.methods.Latecomers;
import legacy.methods.Runs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A rule with no wildcard lets most classes load unexamined, which must not let one escape it. */
class LoadOrderIT {
  private static final String RULES =
      "rules: [{name: print, method: legacy.methods.Latecomers.Printer.print, mode: forcedOpen}]";

  @ParameterizedTest
  @CsvSource({
    "Direct,",
    "OneRemoved,",
    "TwiceRemoved,",
    "TwiceRemoved, Printer",
    "TwiceRemoved, Colour",
    "TwiceRemoved, Photo"
  })
  void anInheritedMethodIsGuardedFromItsFirstCall(String printer, String loadedBefore) {
    try (App app = App.withRules(RULES).start()) {
      if (loadedBefore != null) {
        app.call(Latecomers.class, "load", loadedBefore).value();
      }

      assertGuarded(app, printer);
    }
  }

  @Test
  void soItIsWhenItsInterfaceLoadedBeforeTheRuleCame() {
    try (App app = App.withRules("rules: []").start()) {
      app.call(Latecomers.class, "load", "Photo").value();
      app.rewriteRules(RULES);
      app.awaitLog("reloaded");

      assertGuarded(app, "TwiceRemoved");
    }
  }

  private static void assertGuarded(App app, String printer) {
    assertThat(app.call(Latecomers.class, "print", printer).rejected()).isTrue();
    assertThat(app.call(Runs.class, "of", printer).number()).isZero();
  }
}
