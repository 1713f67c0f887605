package legacy.bench;

import java.net.URI;
import redis.clients.jedis.Jedis;

/** A round trip through Jedis. It is apart from {@link Trips}, which also runs without Jedis. */
final class JedisTrips {
  private JedisTrips() {}

  static Trips.Trip to(URI server) {
    Jedis jedis = new Jedis(server);
    jedis.set("product:1", "lamp");
    return () -> {
      if (!"lamp".equals(jedis.get("product:1"))) {
        throw new IllegalStateException("a wrong answer");
      }
    };
  }
}
