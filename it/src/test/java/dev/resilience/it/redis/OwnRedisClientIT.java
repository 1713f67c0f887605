package dev.resilience.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Redis;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnRedisClientIT {
  private static final String RULES =
      """
      fleet: {redis: "%s"}
      rules:
        - {name: shut, redis: "*", mode: forcedOpen}
        - {name: quota, method: legacy.fleet.Partner.hourly, rateLimiter: {limitForPeriod: 1, fleet: true}}
      """;

  @Test
  void aRedisRuleLeavesTheAgentsOwnJedisAlone(@TempDir Path cache) throws IOException {
    try (Redis redis = new Redis();
        App app =
            App.withRules(RULES.formatted(redis.url()))
                .env("RESILIENCE_CACHE", cache.toString())
                .start()) {
      app.awaitLog("sharing rate limits through Redis");

      assertThat(app.logLines("woven redis.clients")).isEmpty();
    }
  }
}
