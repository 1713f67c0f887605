package dev.resilience.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Running;
import java.util.List;
import java.util.stream.IntStream;
import legacy.redis.Clients;
import legacy.redis.Shop;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;

class SpringCacheIT {
  private static final String RULES =
      """
      rules:
        - name: cache
          redis: "127.0.0.1/prices::*"
          timeout: 500ms
          circuitBreaker: {slidingWindowSize: 4, waitDurationInOpenState: 200ms, permittedNumberOfCallsInHalfOpenState: 1}
          fallback: [{value: empty}]
        - name: database
          method: legacy.redis.Shop.queryPrice
          bulkhead: {maxConcurrentCalls: 2, maxWaitDuration: 1m}
      """;

  private static App app;

  @BeforeAll
  static void start() {
    app =
        RedisApp.quiet(App.withRules(RULES))
            .libraries(
                "org.springframework.data:spring-data-redis:2.7.18",
                "redis.clients:jedis:3.10.0",
                "io.lettuce:lettuce-core:6.1.10.RELEASE",
                "com.h2database:h2:2.2.224")
            .start();
  }

  @AfterAll
  static void end() {
    app.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Jedis", "Lettuce"})
  void theDatabaseServesBehindItsBulkheadWhileRedisIsDownAndNoEntryIsStaleAfterwards(String library)
      throws Exception {
    try (Redis redis = new Redis(List.of("--appendonly", "yes", "--hz", "100"))) {
      app.call(Shop.class, "open", library, redis.port()).value();
      Eventually.until("a price is cached", () -> isServedFromCache(1, 10));

      redis.stop();
      List<Running> reads =
          IntStream.rangeClosed(1, 8).mapToObj(id -> app.start(Shop.class, "price", id)).toList();
      assertThat(reads).map(read -> read.await().number()).containsOnly(10);
      assertThat(app.call(Shop.class, "mostQueriesAtOnce").number()).isBetween(1, 2);
      Eventually.until(
          "the circuit opens",
          () ->
              app.call(Shop.class, "price", 9).number() == 10
                  && !app.logLines("127.0.0.1:" + redis.port(), "-> OPEN").isEmpty());

      assertThat(app.call(Shop.class, "priceLoadedOnce", 8).number()).isEqualTo(10);
      assertThat(app.call(Shop.class, "raise", 7).thrown().types())
          .contains("org.springframework.dao.DataAccessException");

      // The change is in the database. Its eviction and any other write fail visibly.
      for (int id : new int[] {1, 2}) {
        assertThat(app.call(Shop.class, "change", id, 20).thrown().types())
            .contains("org.springframework.dao.DataAccessException");
        assertThat(app.call(Shop.class, "price", id).number()).isEqualTo(20);
      }
      Eventually.passes(
          () ->
              assertThat(app.call(Shop.class, "overwrite", "prices::0").thrown().toString())
                  .contains("rejected the call"));

      redis.start();
      Eventually.until("the cache serves again", () -> isServedFromCache(1, 20));
      try (Jedis stored = redis.connect()) {
        stored.select(Clients.DATABASE);
        assertThat(stored.keys("prices::[1-9]")).containsExactly("prices::1");
      }
      app.call(Shop.class, "close").value();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Jedis", "Lettuce"})
  void anOutageThatBeginsBetweenAMissAndItsFillFailsNoCaller(String library) throws Exception {
    try (Redis redis = new Redis(List.of());
        Jedis own = redis.connect()) {
      app.call(Shop.class, "open", library, redis.port()).value();
      Eventually.until("a price is cached", () -> isServedFromCache(1, 10));

      own.clientPause(Eventually.PATIENCE.toMillis(), ClientPauseMode.WRITE);
      assertThat(app.call(Shop.class, "price", 2).number()).isEqualTo(10);
      assertThat(app.call(Shop.class, "priceLoadedOnce", 3).number()).isEqualTo(10);
      assertThat(app.call(Shop.class, "raise", 4).thrown().types())
          .contains("org.springframework.dao.DataAccessException");
      app.call(Shop.class, "close").value();
    }
  }

  /** Fails the test on a wrong price, wherever it comes from. */
  private static boolean isServedFromCache(int id, int price) {
    int queries = app.call(Shop.class, "queries").number();
    assertThat(app.call(Shop.class, "price", id).number()).isEqualTo(price);
    return app.call(Shop.class, "queries").number() == queries;
  }
}
