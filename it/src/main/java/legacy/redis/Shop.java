package legacy.redis;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A Spring application that caches prices from its database, and handles no cache error. */
public final class Shop {
  private static final String URL = "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1";
  private static final AtomicInteger QUERIES = new AtomicInteger();
  private static final AtomicInteger RUNNING = new AtomicInteger();
  private static final AtomicInteger MOST_AT_ONCE = new AtomicInteger();
  private static @Nullable AnnotationConfigApplicationContext context;

  private Shop() {}

  /** The service that callers use. */
  public static class Prices {
    @Cacheable("prices")
    public int of(int id) throws Exception {
      return queryPrice(id);
    }

    @Cacheable(cacheNames = "prices", sync = true)
    public int loadedOnce(int id) throws Exception {
      return queryPrice(id);
    }

    @Cacheable(cacheNames = "prices", unless = "true")
    public int withoutStoring(int id) throws Exception {
      return queryPrice(id);
    }

    @CachePut(cacheNames = "prices", key = "#p0")
    public int put(int id, int price) {
      return price;
    }

    @CacheEvict(cacheNames = "prices", key = "#p0")
    public void change(int id, int price) throws SQLException {
      execute("merge into prices values (" + id + ", " + price + ")");
    }
  }

  /** The application's beans, apart from its connections. */
  @Configuration
  @EnableCaching
  public static class Beans {
    @Bean
    public Prices prices() {
      return new Prices();
    }

    @Bean
    public CacheManager cacheManager(RedisConnectionFactory connections) throws Exception {
      Class<?> type = Class.forName("org.springframework.data.redis.cache.RedisCacheManager");
      return (CacheManager) Client.invoke(type, "create", connections);
    }
  }

  /** Starts afresh with Jedis or Lettuce. Each of the products 1 to 9 costs 10. */
  public static void open(String library, int port) throws SQLException {
    execute("drop all objects; create table prices (id int primary key, price int)");
    execute("insert into prices select x, 10 from system_range(1, 9)");
    QUERIES.set(0);
    MOST_AT_ONCE.set(0);
    RedisStandaloneConfiguration server = new RedisStandaloneConfiguration("127.0.0.1", port);
    server.setDatabase(Clients.DATABASE);
    context = new AnnotationConfigApplicationContext();
    context.registerBean(
        RedisConnectionFactory.class,
        () ->
            library.equals("Jedis")
                ? new JedisConnectionFactory(server)
                : new LettuceConnectionFactory(server));
    context.register(Beans.class);
    context.refresh();
  }

  public static void close() {
    Objects.requireNonNull(context).close();
  }

  public static int price(int id) throws Exception {
    return bean(Prices.class).of(id);
  }

  public static void change(int id, int price) throws SQLException {
    bean(Prices.class).change(id, price);
  }

  public static int priceLoadedOnce(int id) throws Exception {
    return bean(Prices.class).loadedOnce(id);
  }

  /** Updates the cache right after a read of the same key, which stores nothing. */
  public static void raise(int id) throws Exception {
    Prices prices = bean(Prices.class);
    prices.put(id, prices.withoutStoring(id) + 1);
  }

  /** Writes to Redis without the cache. */
  public static void overwrite(String key) {
    new StringRedisTemplate(bean(RedisConnectionFactory.class)).opsForValue().set(key, "written");
  }

  public static int queries() {
    return QUERIES.get();
  }

  public static int mostQueriesAtOnce() {
    return MOST_AT_ONCE.get();
  }

  /** The query is slow enough for callers to overlap. */
  static int queryPrice(int id) throws Exception {
    QUERIES.incrementAndGet();
    MOST_AT_ONCE.accumulateAndGet(RUNNING.incrementAndGet(), Math::max);
    try (Connection connection = DriverManager.getConnection(URL);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select price from prices where id = " + id)) {
      Thread.sleep(30);
      row.next();
      return row.getInt(1);
    } finally {
      RUNNING.decrementAndGet();
    }
  }

  private static void execute(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(URL);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static <T> T bean(Class<T> type) {
    return Objects.requireNonNull(context).getBean(type);
  }
}
