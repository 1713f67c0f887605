package dev.resilience.it.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Redis;
import java.io.IOException;
import legacy.fleet.Partner;
import org.junit.jupiter.api.Test;

class FleetLimitIT {
  private static final String RULES =
      """
      fleet: {redis: "%s"}
      rules:
        - {name: quota, method: legacy.fleet.Partner.hourly, rateLimiter: {limitForPeriod: 100, limitRefreshPeriod: 1h, fleet: true}}
      """;

  private static int burst(App app, int calls) {
    return app.call(Partner.class, "burst", calls).number();
  }

  private static App join(Redis redis) {
    App app = App.withRules(RULES.formatted(redis.url())).start();
    app.awaitLog("sharing rate limits through Redis");
    return app;
  }

  @Test
  void aBusyJvmGetsWhatAnIdleOneLeavesAndTogetherTheyKeepToTheLimit() throws IOException {
    try (Redis redis = new Redis();
        App idle = join(redis);
        App busy = join(redis)) {
      int[] passed = {burst(busy, 1000)};
      assertThat(passed[0]).isBetween(50, 100);
      Eventually.until("it has had the rest", () -> (passed[0] += burst(busy, 1000)) >= 100);
      assertThat(passed[0]).isEqualTo(100);
      assertThat(idle.log() + busy.log()).doesNotContain(Redis.PASSWORD);
    }
  }

  @Test
  void withoutRedisAJvmKeepsToItsLastShareAndSaysSo() throws IOException {
    try (Redis redis = new Redis();
        App first = join(redis);
        App second = join(redis)) {
      redis.close();
      second.awaitLog("WARN", "cannot reach Redis", "keeps to its last share");
      assertThat(burst(second, 1000)).isEqualTo(50);

      redis.start();
      first.awaitLogLines(2, "sharing rate limits through Redis");
      second.awaitLogLines(2, "sharing rate limits through Redis");
      assertThat(second.log()).doesNotContain(Redis.PASSWORD);
    }
  }

  @Test
  void aLimitForTheFleetNeedsAServerToBeNamed() {
    try (App app = App.withRules(RULES.substring(RULES.indexOf("rules:"))).start()) {
      app.awaitLog("ERROR", "so the file needs 'fleet: {redis:");
    }
  }
}
