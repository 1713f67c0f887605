package legacy.tcp;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** Waits for jobs in Redis, on a connection that it keeps. */
public final class Jobs {
  private static volatile @Nullable Jedis redis;

  private Jobs() {}

  public static void connect(int port, String password) {
    Jedis jedis = new Jedis("127.0.0.1", port);
    jedis.auth(password);
    redis = jedis;
  }

  /** Returns whether a job has come within a second. */
  public static boolean awaitJob() {
    List<String> job = Objects.requireNonNull(redis).blpop(1, "jobs");
    return job != null && !job.isEmpty();
  }
}
