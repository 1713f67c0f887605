package dev.resilience.it.redis;

/**
 * The libraries under test. {@code -Dredis.jedis=5.2.0} or {@code -Dredis.lettuce=6.3.2.RELEASE}
 * has every test use that version.
 */
final class Versions {
  static final String OLDEST_JEDIS = jedis("2.9.3");
  static final String NEWEST_JEDIS = jedis("8.0.2");
  static final String OLDEST_LETTUCE = lettuce("5.0.5.RELEASE");
  static final String NEWEST_LETTUCE = lettuce("7.9.0.RELEASE");

  private Versions() {}

  static String jedis(String version) {
    return "redis.clients:jedis:" + System.getProperty("redis.jedis", version);
  }

  static String lettuce(String version) {
    return "io.lettuce:lettuce-core:" + System.getProperty("redis.lettuce", version);
  }
}
