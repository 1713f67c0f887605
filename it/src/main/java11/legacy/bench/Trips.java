package legacy.bench;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The smallest round trips that an application makes, one after the other on one connection. */
public final class Trips {
  interface Trip {
    void make() throws Exception;
  }

  private static volatile @Nullable Trip current;

  private Trips() {}

  public static void connect(String url) throws SQLException {
    current = to(url);
  }

  /** Makes trips for so long. Returns their number, nanoseconds and bytes that this thread took. */
  public static long[] slice(int millis) throws Exception {
    Trip trip = Objects.requireNonNull(current);
    trip.make(); // Untimed: the thread is new, and the other JVM has had the caches.
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long id = Thread.currentThread().getId();
    long bytes = threads.getThreadAllocatedBytes(id);
    long start = System.nanoTime();
    long trips = 0;
    long nanos;
    do {
      trip.make();
      trips++;
      nanos = System.nanoTime() - start;
    } while (nanos < millis * 1_000_000L);
    return new long[] {trips, nanos, threads.getThreadAllocatedBytes(id) - bytes};
  }

  static Trip to(String url) throws SQLException {
    return url.startsWith("jdbc:") ? query(DriverManager.getConnection(url)) : get(URI.create(url));
  }

  private static Trip get(URI uri) {
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    return () -> {
      HttpRequest request = HttpRequest.newBuilder(uri).build();
      expect(client.send(request, HttpResponse.BodyHandlers.ofString()).body().equals("ok"));
    };
  }

  private static Trip query(Connection connection) {
    return () -> {
      try (PreparedStatement query = connection.prepareStatement("select cast(? as int)")) {
        query.setInt(1, 42);
        try (ResultSet rows = query.executeQuery()) {
          expect(rows.next() && rows.getInt(1) == 42);
        }
      }
    };
  }

  private static void expect(boolean right) {
    if (!right) {
      throw new IllegalStateException("a wrong answer");
    }
  }
}
