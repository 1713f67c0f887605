package legacy.redis;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The application's Redis clients, by the way in which each uses its library. */
public final class Clients {
  /** It is not the default, so that a connection that has lost its setup shows. */
  public static final int DATABASE = 1;

  private static final Map<String, Client> OPEN = new ConcurrentHashMap<>();

  private Clients() {}

  public static void open(String way, int port, String password) throws Exception {
    OPEN.put(way, create(way, port, password));
  }

  private static Client create(String way, int port, String password) throws Exception {
    switch (way) {
      case "pool":
      case "testing pool":
        return JedisClients.pooled(port, password, DATABASE, way.equals("testing pool"));
      case "multi-db":
        return JedisClients.multiDb(port, password, DATABASE);
      case "single":
      case "another single":
        return JedisClients.single(port, password, DATABASE);
      case "configured":
        return JedisClients.configured(port, password, DATABASE);
      case "RESP3":
        return JedisClients.withHello(port, password, DATABASE);
      case "Jedis cluster":
        return JedisClients.cluster(port);
      case "Lettuce cluster":
        return new LettuceClient("redis://127.0.0.1:" + port, "sync", true);
      default:
        String url = "redis://" + password + "@127.0.0.1:" + port + "/" + DATABASE;
        return new LettuceClient(url, way, false);
    }
  }

  public static void closeAll() throws Exception {
    List<Client> clients = new ArrayList<>(OPEN.values());
    OPEN.clear();
    for (Client client : clients) {
      client.close();
    }
  }

  /** Takes the name of the library's method, and then its arguments. */
  public static String call(String way, List<Object> command) throws Exception {
    Object[] arguments = command.subList(1, command.size()).toArray();
    return String.valueOf(named(way).call((String) command.get(0), arguments));
  }

  /** Makes several calls on one thread, and returns each reply or the message of its exception. */
  public static List<String> callInTurn(String way, List<List<Object>> commands) {
    List<String> outcomes = new ArrayList<>();
    for (List<Object> command : commands) {
      try {
        outcomes.add(call(way, command));
      } catch (Exception failure) {
        outcomes.add(String.valueOf(failure.getMessage()));
      }
    }
    return outcomes;
  }

  /** Pushes the numbers below the count through Lettuce, and never looks at the futures. */
  public static void pushAndForget(String way, String key, int count) throws Exception {
    for (int i = 0; i < count; i++) {
      ((LettuceClient) named(way)).send("async", "rpush", key, new String[] {"" + i});
    }
  }

  private static Client named(String way) {
    return Objects.requireNonNull(OPEN.get(way), way);
  }
}
