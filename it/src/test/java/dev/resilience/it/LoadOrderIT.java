package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import legacy.methods.Latecomers;
import legacy.methods.Runs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Most classes load unexamined, which must not let one escape a rule. */
class LoadOrderIT {
  private static String rules(String method) {
    return "rules: [{name: print, method: 'legacy.methods.Latecomers.%s', mode: forcedOpen}]"
        .formatted(method);
  }

  @ParameterizedTest
  @CsvSource({
    "Printer.print, Direct,",
    "Printer.print, OneRemoved,",
    "Printer.print, TwiceRemoved,",
    "Printer.print, TwiceRemoved, Printer",
    "Printer.print, TwiceRemoved, Colour",
    "Printer.print, TwiceRemoved, Photo",
    "Printer.print, Own,",
    "Printer.*, TwiceRemoved,",
    "Printer.*, Own,",
    "Photo.pr*, Own,",
    "Print*.*, TwiceRemoved,",
    "Print*.*, Own,"
  })
  void aMethodIsGuardedFromItsFirstCall(String method, String printer, String loadedBefore) {
    try (App app = App.withRules(rules(method)).start()) {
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
      app.rewriteRules(rules("Printer.print"));
      app.awaitLog("reloaded");

      assertGuarded(app, "TwiceRemoved");
    }
  }

  private static void assertGuarded(App app, String printer) {
    assertThat(app.call(Latecomers.class, "print", printer).rejected()).isTrue();
    assertThat(app.call(Runs.class, "of", printer).number()).isZero();
  }
}
