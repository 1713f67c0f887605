package legacy.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.Collections;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisCluster;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.Transaction;

/** The ways to use Jedis. None has a timeout of its own. */
final class JedisClients {
  private static final String HOST = "127.0.0.1";
  private static final int AN_HOUR = 3_600_000;

  private static volatile @Nullable JedisPubSub lastListener;

  private JedisClients() {}

  /** Borrows a connection for each command. */
  static Client pooled(int port, @Nullable String password, int database, boolean tests) {
    GenericObjectPoolConfig<Jedis> config = new GenericObjectPoolConfig<>();
    config.setTestOnBorrow(tests);
    config.setJmxEnabled(false);
    JedisPool pool = new JedisPool(config, HOST, port, 0, password, database);
    return new Client() {
      @Override
      public @Nullable Object call(String method, Object... arguments) throws Exception {
        try (Jedis jedis = pool.getResource()) {
          return run(jedis, method, arguments);
        }
      }

      @Override
      public void close() {
        pool.close();
      }
    };
  }

  /** Keeps one connection, whatever happens to it. */
  static Client single(int port, String password, int database) {
    Jedis jedis = new Jedis(HOST, port, 0);
    jedis.auth(password);
    jedis.select(database);
    return keeping(jedis);
  }

  /** Keeps one connection too, but leaves the login to Jedis. */
  static Client configured(int port, String password, int database) {
    URI server = URI.create("redis://:" + password + "@" + HOST + ":" + port + "/" + database);
    return keeping(new Jedis(server, 0));
  }

  /** With a user and a protocol, Jedis logs in through {@code HELLO}. */
  static Client withHello(int port, String password, int database) {
    String server = "redis://default:" + password + "@" + HOST + ":" + port + "/" + database;
    return keeping(new Jedis(URI.create(server + "?protocol=3"), 0));
  }

  private static Client keeping(Jedis jedis) {
    return new Client() {
      @Override
      public @Nullable Object call(String method, Object... arguments) throws Exception {
        return run(jedis, method, arguments);
      }

      @Override
      public void close() {
        jedis.close();
      }
    };
  }

  static Client cluster(int port) {
    return of(new JedisCluster(Collections.singleton(new HostAndPort(HOST, port)), AN_HOUR, 5));
  }

  /** It needs Jedis 7, and has retries of its own. */
  static Client multiDb(int port, String password, int database) throws Exception {
    Object login = DefaultJedisClientConfig.builder().password(password).database(database).build();
    Object server = builder("MultiDbConfig$DatabaseConfig", new HostAndPort(HOST, port), login);
    Object config =
        build(builder("MultiDbConfig"), "database", build(server, "healthCheckEnabled", false));
    return of(build(builder("MultiDbClient"), "multiDbConfig", config));
  }

  private static Object builder(String type, Object... arguments) throws Exception {
    return Client.invoke(Class.forName("redis.clients.jedis." + type), "builder", arguments);
  }

  private static Object build(Object builder, String setting, Object value) throws Exception {
    return Client.invoke(Client.invoke(builder, setting, value), "build");
  }

  private static Client of(Object jedis) {
    return new Client() {
      @Override
      public @Nullable Object call(String method, Object... arguments) throws Exception {
        return Client.invoke(jedis, method, arguments);
      }

      @Override
      public void close() throws Exception {
        Client.invoke(jedis, "close");
      }
    };
  }

  /** Besides its own methods, a connection is given a few made-up ones. */
  private static @Nullable Object run(Jedis jedis, String method, Object... arguments)
      throws Exception {
    switch (method) {
      case "inTransaction":
        jedis.watch((String) arguments[0]);
        jedis.get((String) arguments[0]);
        return incrementTwice(jedis.multi(), "exec", arguments);
      case "inPipeline":
        return incrementTwice(jedis.pipelined(), "syncAndReturnAll", arguments);
      case "failInTransaction":
        Transaction transaction = jedis.multi();
        try {
          incrementAndFail(transaction, (String) arguments[0]);
        } catch (IllegalStateException ignored) {
          // An old application commits all the same.
        }
        return Client.invoke(transaction, "exec");
      case "authByHand":
        Object connection = Client.invoke(jedis, "getClient");
        String[] password = {(String) arguments[0]};
        Client.invoke(connection, "sendCommand", Protocol.Command.AUTH, password);
        return Client.invoke(connection, "getStatusCodeReply");
      case "listen":
        return firstMessage(jedis, (String) arguments[0]);
      case "endListening":
        JedisPubSub listener = lastListener;
        if (listener != null && listener.isSubscribed()) {
          listener.unsubscribe();
        }
        return null;
      case "deleteLate":
        computeFor((Integer) arguments[1]);
        return Client.invoke(jedis, "del", arguments[0]);
      case "acknowledge":
        byte[] stream = ((String) arguments[0]).getBytes(UTF_8);
        byte[] group = ((String) arguments[1]).getBytes(UTF_8);
        return Client.invoke(jedis, "xack", stream, group, new byte[][] {{'1', '-', '1'}});
      default:
        return Client.invoke(jedis, method, arguments);
    }
  }

  /** A method rule has this retried. */
  static void incrementAndFail(Transaction transaction, String key) throws Exception {
    Client.invoke(transaction, "incr", key);
    throw new IllegalStateException("failed after its write");
  }

  private static String firstMessage(Jedis jedis, String channel) {
    StringBuilder heard = new StringBuilder();
    JedisPubSub listener =
        new JedisPubSub() {
          @Override
          public void onMessage(String from, String message) {
            onMessage((Object) from, message);
          }

          /** This is the method that Jedis 5 and later call. */
          @SuppressWarnings({"UnusedVariable", "EffectivelyPrivate"})
          public void onMessage(Object from, Object message) {
            if (message.equals("hang")) {
              sleepForAnHour();
            }
            heard.append(message);
            unsubscribe();
          }
        };
    lastListener = listener;
    jedis.subscribe(listener, channel);
    return heard.toString();
  }

  private static void sleepForAnHour() {
    try {
      Thread.sleep(AN_HOUR);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** No timeout can stop this. */
  private static void computeFor(int millis) {
    long end = System.currentTimeMillis() + millis;
    while (System.currentTimeMillis() < end) {}
  }

  private static Object incrementTwice(Object batch, String end, Object... key) throws Exception {
    Client.invoke(batch, "incr", key);
    Client.invoke(batch, "incr", key);
    return Client.invoke(batch, end);
  }
}
