package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import legacy.policies.Script;

/** The test's side of {@link Script}. */
final class Scripts {
  private Scripts() {}

  static int runs(App app, String key) {
    return app.call(Script.class, "runs", key).number();
  }

  static void awaitRuns(App app, String key, int count) {
    Eventually.passes(() -> assertThat(runs(app, key)).as(key).isEqualTo(count));
  }

  static void open(App app, String key) {
    app.call(Script.class, "open", key).value();
  }
}
