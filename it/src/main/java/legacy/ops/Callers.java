package legacy.ops;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import legacy.http.UrlHabits;
import legacy.jdbc.Work;

/** Many threads that call one dependency. Each method returns the failures that they met. */
public final class Callers {
  private Callers() {}

  private interface Call {
    void make() throws Exception;
  }

  public static List<String> get(int threads, int callsEach, String url)
      throws InterruptedException {
    return run(threads, callsEach, 0, () -> UrlHabits.openStream(url));
  }

  /** Starts a thread with one call at each interval, whether or not earlier ones have ended. */
  public static List<String> getEvery(int millis, int calls, String url)
      throws InterruptedException {
    return run(calls, 1, millis, () -> UrlHabits.openStream(url));
  }

  public static List<String> query(int threads, int callsEach, String url, String sql)
      throws InterruptedException {
    return run(threads, callsEach, 0, () -> Work.query("caller", url, sql));
  }

  public static List<String> queryEvery(int millis, int calls, String url, String sql)
      throws InterruptedException {
    return run(calls, 1, millis, () -> Work.query("caller", url, sql));
  }

  /** Each thread streams a body of this many pieces, with a tenth of a second after each. */
  public static List<String> upload(int threads, int pieces, String url)
      throws InterruptedException {
    return run(threads, 1, 0, () -> upload(pieces, url));
  }

  private static void upload(int pieces, String url) throws IOException, InterruptedException {
    HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
    connection.setDoOutput(true);
    connection.setFixedLengthStreamingMode(pieces * 1000);
    try (OutputStream body = connection.getOutputStream()) {
      for (int piece = 0; piece < pieces; piece++) {
        body.write(new byte[1000]);
        Thread.sleep(100);
      }
    }
    connection.getInputStream().close();
  }

  private static List<String> run(int threads, int callsEach, int millisBetween, Call call)
      throws InterruptedException {
    List<String> failures = Collections.synchronizedList(new ArrayList<>());
    List<Thread> started = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      Thread thread = new Thread(() -> repeat(callsEach, call, failures));
      thread.start();
      started.add(thread);
      Thread.sleep(millisBetween);
    }
    for (Thread thread : started) {
      thread.join();
    }
    return new ArrayList<>(failures);
  }

  private static void repeat(int times, Call call, List<String> failures) {
    for (int made = 0; made < times; made++) {
      try {
        call.make();
      } catch (Exception failure) {
        failures.add(failure.toString());
      }
    }
  }
}
