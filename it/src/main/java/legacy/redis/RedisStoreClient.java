package legacy.redis;

import io.lettuce.core.RedisException;
import legacy.stores.StoreClient;
import redis.clients.jedis.exceptions.JedisException;

/** Stores each id as a list of its own, which grows if the id arrives twice. */
public abstract class RedisStoreClient implements StoreClient.Reading {
  public static final String PREFIX = "id:";

  private final Client client;

  RedisStoreClient(Client client) {
    this.client = client;
  }

  @Override
  public void write(String id) throws Exception {
    client.call("rpush", PREFIX + id, new String[] {id});
  }

  @Override
  public String read(String id) throws Exception {
    return String.valueOf(client.call("lindex", PREFIX + id, 0L));
  }

  @Override
  public void misuse() throws Exception {
    client.call("lset", "absent", 0L, "value");
  }

  @Override
  public void close() throws Exception {
    client.close();
  }

  /** Uses a {@code JedisPool}. */
  public static final class OfJedis extends RedisStoreClient {
    public OfJedis(int port) {
      super(JedisClients.pooled(port, null, 0, false));
    }

    @Override
    public boolean catches(Throwable thrown) {
      return thrown instanceof JedisException;
    }
  }

  /** Uses the sync API of one Lettuce connection. */
  public static final class OfLettuce extends RedisStoreClient {
    public OfLettuce(int port) {
      super(new LettuceClient("redis://127.0.0.1:" + port, "sync", false));
    }

    @Override
    public boolean catches(Throwable thrown) {
      return thrown instanceof RedisException;
    }
  }
}
