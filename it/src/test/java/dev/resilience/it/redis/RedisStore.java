package dev.resilience.it.redis;

import dev.resilience.it.harness.Redis;
import dev.resilience.it.kinds.StoreServer;
import java.io.IOException;
import java.util.List;
import legacy.redis.RedisStoreClient;
import redis.clients.jedis.Jedis;

/** A Redis server that keeps what it has acknowledged through a restart. */
public final class RedisStore implements StoreServer {
  private final Redis redis = new Redis(List.of("--appendonly", "yes", "--hz", "100"));

  public RedisStore() throws IOException {}

  @Override
  public int port() {
    return redis.port();
  }

  @Override
  public void stop() {
    redis.stop();
  }

  @Override
  public void restart() throws IOException {
    redis.start();
  }

  @Override
  public void freeze() {
    redis.freeze();
  }

  @Override
  public void thaw() {
    redis.thaw();
  }

  @Override
  public List<String> stored() {
    try (Jedis jedis = redis.connect()) {
      return jedis.keys(RedisStoreClient.PREFIX + "*").stream()
          .flatMap(key -> jedis.lrange(key, 0, -1).stream())
          .toList();
    }
  }

  @Override
  public void close() {
    redis.close();
  }
}
