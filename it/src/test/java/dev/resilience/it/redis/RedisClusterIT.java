package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static dev.resilience.it.redis.RedisApp.many;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Redis;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Two nodes, of which the second has only the slots that the test gives it. */
class RedisClusterIT {
  private static final List<String> WAYS = List.of("Jedis cluster", "Lettuce cluster");
  private static final String RULES =
      "rules: [{name: nodes, redis: '*', timeout: 500ms, retry: true, circuitBreaker: "
          + "{slidingWindowSize: 4, failureRateThreshold: 100, waitDurationInOpenState: 1h}}]";

  @Test
  void redirectionsTripNothingAndAFrozenNodeIsCutOffAloneWithNoWriteRepeated() throws Exception {
    int bus = Redis.freePort();
    try (Redis first = node(Redis.freePort());
        Redis second = node(bus);
        Jedis one = first.connect();
        Jedis two = second.connect();
        RedisApp application =
            new RedisApp(RULES, Versions.NEWEST_JEDIS, Versions.NEWEST_LETTUCE)) {
      one.clusterAddSlots(IntStream.range(0, 16_384).toArray());
      one.sendCommand(Protocol.Command.CLUSTER, "MEET", "127.0.0.1", "" + second.port(), "" + bus);
      for (Jedis node : List.of(one, two)) {
        Eventually.until("the cluster is up", () -> node.clusterInfo().contains("state:ok"));
      }
      for (String way : WAYS) {
        Eventually.passes(() -> application.open(way, first.port(), ""));
        Eventually.until("it connects", () -> application.call(way, length("near")).returned());
      }

      int slot = JedisClusterCRC16.getSlot("far");
      two.clusterSetSlotImporting(slot, one.clusterMyId());
      one.clusterSetSlotMigrating(slot, two.clusterMyId());
      assertReadsSucceed(application, "far");
      two.clusterSetSlotNode(slot, two.clusterMyId());
      one.clusterSetSlotNode(slot, two.clusterMyId());
      assertReadsSucceed(application, "far");
      assertThat(one.info("errorstats")).contains("errorstat_ASK", "errorstat_MOVED");
      assertThat(application.app.logLines("-> OPEN")).isEmpty();

      second.freeze();
      try {
        for (String way : WAYS) {
          assertThat(application.call(way, command("rpush", "far", many(way))).thrown().message())
              .contains(RedisSuite.STOPPED);
        }
        for (String way : WAYS) {
          Eventually.until("it opens", () -> application.call(way, length("far")).rejected());
        }
        assertThat(application.call(WAYS.get(0), length("far")).thrown().types())
            .contains("redis.clients.jedis.exceptions.JedisConnectionException");
        assertReadsSucceed(application, "near");
      } finally {
        second.thaw();
      }
      Eventually.passes(
          () -> assertThat(two.lrange("far", 0, -1)).containsExactlyInAnyOrderElementsOf(WAYS));
    }
  }

  private static void assertReadsSucceed(RedisApp application, String key) {
    for (String way : WAYS) {
      for (int i = 0; i < 5; i++) {
        Eventually.passes(
            () -> assertThat(application.call(way, length(key)).text()).isEqualTo("0"));
      }
    }
  }

  private static List<Object> length(String key) {
    return command("llen", key);
  }

  private static Redis node(int busPort) throws IOException {
    return new Redis(List.of("--cluster-enabled", "yes", "--cluster-port", "" + busPort));
  }
}
