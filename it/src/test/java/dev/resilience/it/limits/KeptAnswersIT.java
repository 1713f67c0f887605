package dev.resilience.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import legacy.limits.Pictures;
import org.junit.jupiter.api.Test;

class KeptAnswersIT {
  private static final String RULES =
      """
      policies:
        kept: {fallback: [{lastGood: {sameForAllCallers: true}}]}
      rules:
        - {name: picture, method: legacy.limits.Pictures.picture, policy: kept}
        - {name: album, method: legacy.limits.Pictures.album, policy: kept}
        - {name: count, method: legacy.limits.Pictures.count, policy: kept}
        - {name: title, method: legacy.limits.Pictures.title, policy: kept}
      """;

  @Test
  void theAnswersAndKeysOfAllMethodsTakeASixteenthOfTheHeapAndTheLatestAreKept() {
    try (App app = App.withRules(RULES).flags("-Xmx64m", "-XX:+ExitOnOutOfMemoryError").start()) {
      app.call(Pictures.class, "title", 7).value();

      assertThat(app.call(Pictures.class, "serve", 400).number()).isLessThanOrEqualTo(5);

      app.call(Pictures.class, "goDown").value();
      assertThat(app.call(Pictures.class, "pictureSize", 399).number()).isEqualTo(200_000);
      assertThat(app.call(Pictures.class, "pictureSize", 0).returned()).isFalse();
      assertThat(app.call(Pictures.class, "title", 7).text()).isEqualTo("title 7");
    }
  }
}
