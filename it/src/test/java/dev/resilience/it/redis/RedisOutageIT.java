package dev.resilience.it.redis;

import dev.resilience.it.harness.Launch;
import dev.resilience.it.kinds.OutageSuite;
import dev.resilience.it.kinds.StoreServer;
import java.io.IOException;
import legacy.redis.RedisStoreClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

class RedisOutageIT {
  private static RedisStore store;

  @BeforeAll
  static void startRedis() throws IOException {
    store = new RedisStore();
  }

  @AfterAll
  static void stopRedis() {
    if (store != null) {
      store.close();
    }
  }

  private abstract static class Suite extends OutageSuite {
    private final Class<?> client;
    private final String library;

    Suite(Class<?> client, String library) {
      this.client = client;
      this.library = library;
    }

    @Override
    protected StoreServer server() {
      return store;
    }

    @Override
    protected String clientClass() {
      return client.getName();
    }

    @Override
    protected String selector() {
      return "redis: \"*\"";
    }

    @Override
    protected Launch withLibraries(Launch launch) {
      return RedisApp.quiet(launch).libraries(library);
    }
  }

  @Nested
  class Jedis extends Suite {
    Jedis() {
      super(RedisStoreClient.OfJedis.class, Versions.OLDEST_JEDIS);
    }
  }

  @Nested
  class Lettuce extends Suite {
    Lettuce() {
      super(RedisStoreClient.OfLettuce.class, Versions.OLDEST_LETTUCE);
    }
  }
}
