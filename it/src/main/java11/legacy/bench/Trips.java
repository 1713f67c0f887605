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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The smallest round trips that an application makes, one after the other on each thread. */
public final class Trips {
  interface Trip {
    void make() throws Exception;
  }

  /** One for each thread. */
  private static final List<Trip> TRIPS = new CopyOnWriteArrayList<>();

  private static final ExecutorService THREADS = Executors.newCachedThreadPool();

  private Trips() {}

  /** Threads share an HTTP client, and each has its own database connection. */
  public static void connect(String url, int threads) throws SQLException {
    while (TRIPS.size() < threads) {
      TRIPS.add(TRIPS.isEmpty() || !url.startsWith("http") ? to(url) : TRIPS.get(0));
    }
  }

  /** Makes trips for so long. Returns their number, their rate a second, and the callers' bytes. */
  public static double[] slice(int millis, int threads) throws Exception {
    List<Callable<double[]>> callers = new ArrayList<>();
    for (Trip trip : TRIPS.subList(0, threads)) {
      callers.add(() -> repeat(trip, millis));
    }
    double[] sums = new double[3];
    for (Future<double[]> caller : THREADS.invokeAll(callers)) {
      double[] figures = caller.get();
      Arrays.setAll(sums, i -> sums[i] + figures[i]);
    }
    return sums;
  }

  private static double[] repeat(Trip trip, int millis) throws Exception {
    trip.make(); // Untimed: the other JVM has had the caches.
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
    return new double[] {
      (double) trips, trips * 1e9 / nanos, (double) (threads.getThreadAllocatedBytes(id) - bytes)
    };
  }

  static Trip to(String url) throws SQLException {
    if (url.startsWith("redis:")) {
      return JedisTrips.to(URI.create(url));
    }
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
