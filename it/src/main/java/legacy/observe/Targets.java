package legacy.observe;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Many targets for little: databases in memory, and hosts that one proxy answers for. */
public final class Targets {
  public static final int ZONES = 4;

  private Targets() {}

  public static void connect(String url) throws SQLException {
    DriverManager.getConnection(url).close();
  }

  /** Calls each host once, and then gives the agent time to put that in its history. */
  public static void getFromMany(int count, int proxyPort, int pauseMillis)
      throws IOException, InterruptedException {
    Proxy proxy =
        new Proxy(
            Proxy.Type.HTTP, new InetSocketAddress(InetAddress.getLoopbackAddress(), proxyPort));
    for (int i = 0; i < count; i++) {
      URI host = URI.create("http://host" + i + ".zone" + i % ZONES + ".test/");
      HttpURLConnection connection = (HttpURLConnection) host.toURL().openConnection(proxy);
      connection.getInputStream().close();
    }
    Thread.sleep(pauseMillis);
  }

  public static void connectToMany(int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      connect("jdbc:h2:mem:tenant" + i);
    }
  }
}
