package dev.resilience.it.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Redis;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import legacy.fleet.Partner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

class FleetLimitIT {
  private static final String RULES =
      """
      fleet: {redis: "%s"}
      rules:
        - {name: quota, method: legacy.fleet.Partner.hourly, rateLimiter: {limitForPeriod: 100, limitRefreshPeriod: 1h, fleet: true}}
      """;

  private static final String MEMBERS = "resilience:{default}:members";

  @TempDir Path cache;

  private static int burst(App app, int calls) {
    return app.call(Partner.class, "burst", calls).number();
  }

  private Launch launch(String url) {
    return App.withRules(RULES.formatted(url)).env("RESILIENCE_CACHE", cache.toString());
  }

  private App join(Redis redis) {
    App app = launch(redis.url()).start();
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
  void withoutRedisAJvmKeepsToItsLastShareAndOneThatStartsTakesOnlyAPart() throws IOException {
    try (Redis redis = new Redis();
        App first = join(redis);
        App second = join(redis)) {
      redis.close();
      second.awaitLog("WARN", "cannot reach Redis", "keeps to its last share");
      assertThat(burst(second, 1000)).isEqualTo(50);

      try (App restarted = launch(redis.url()).start();
          App unknown = launch(redis.url()).env("RESILIENCE_CACHE", "elsewhere").start()) {
        assertThat(burst(restarted, 1000)).as("an equal part, as last seen").isEqualTo(50);
        assertThat(burst(unknown, 1000)).as("a tenth, with nothing saved").isEqualTo(10);
      }

      redis.start();
      first.awaitLogLines(2, "sharing rate limits through Redis");
      second.awaitLogLines(2, "sharing rate limits through Redis");
      assertThat(second.log()).doesNotContain(Redis.PASSWORD);
    }
  }

  @Test
  void aClustersRedirectionsAreFollowedAndALostNodeIsPassedOver() throws IOException {
    int bus = Redis.freePort();
    try (Redis first = clusterNode(Redis.freePort());
        Redis second = clusterNode(bus);
        Jedis one = first.connect();
        Jedis two = second.connect()) {
      two.clusterAddSlots(IntStream.range(0, 16_384).toArray());
      one.sendCommand(Protocol.Command.CLUSTER, "MEET", "127.0.0.1", "" + second.port(), "" + bus);
      for (Jedis node : List.of(one, two)) {
        Eventually.until("the cluster is up", () -> node.clusterInfo().contains("state:ok"));
      }
      try (App app = launch("redis://127.0.0.1:" + first.port()).start()) {
        app.awaitLog("sharing rate limits through Redis");
        assertThat(burst(app, 1000)).isEqualTo(100);
        assertThat(two.zcard(MEMBERS)).isOne();
        assertThat(one.info("errorstats")).contains("errorstat_MOVED");
        assertThat(app.logLines("WARN", "Redis")).isEmpty();
      }

      // The next JVM's only address is that of the node which is about to be lost.
      try (App app = launch("redis://127.0.0.1:" + second.port()).start()) {
        app.awaitLog("sharing rate limits through Redis");
        second.stop();
        one.clusterSetSlotNode(Math.toIntExact(one.clusterKeySlot(MEMBERS)), one.clusterMyId());
        Eventually.until("it leases from the other node", () -> one.zcard(MEMBERS) == 1);
      }
    }
  }

  private static Redis clusterNode(int bus) throws IOException {
    return new Redis(
        List.of(
            "--cluster-enabled",
            "yes",
            "--cluster-port",
            "" + bus,
            "--cluster-node-timeout",
            "600000"));
  }

  @Test
  void aHostMayHaveAnUnderscoreAndAWrongPasswordIsNamedAsSuch() throws IOException {
    try (Redis redis = new Redis()) {
      String url = redis.url().replace("127.0.0.1", "shop_redis_1");
      try (App app =
          launch(url.replace(Redis.PASSWORD, "wrong"))
              .file("hosts", "127.0.0.1 shop_redis_1\n")
              .flags("-Djdk.net.hosts.file=hosts")
              .start()) {
        burst(app, 1);
        app.awaitLog("WARN", "Redis at shop_redis_1:", "answers with WRONGPASS");
        app.rewriteRules(RULES.formatted(url + "/2"));
        app.awaitLog("sharing rate limits through Redis at shop_redis_1:");
      }
    }
  }

  @Test
  void aLimitForTheFleetNeedsAServerToBeNamed() {
    try (App app = App.withRules(RULES.substring(RULES.indexOf("rules:"))).start()) {
      app.awaitLog("ERROR", "so the file needs 'fleet: {redis:");
    }
  }
}
