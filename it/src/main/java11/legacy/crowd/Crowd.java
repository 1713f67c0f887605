package legacy.crowd;

import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import legacy.http.JdkHttp;
import legacy.policies.Stuck;

/** Many callers of a dependency that never answers. */
public final class Crowd {
  private Crowd() {}

  /** Hangs in turn in a sleep, a socket, a blocking and an async request. Counts the timeouts. */
  public static int hang(int calls, int threads, int port) throws InterruptedException {
    AtomicInteger timeouts = new AtomicInteger();
    ExecutorService callers = Executors.newFixedThreadPool(threads);
    for (int call = 0; call < calls; call++) {
      int way = call % 4;
      callers.execute(
          () -> {
            try {
              hangOnce(way, port);
            } catch (Throwable thrown) {
              if (String.valueOf(thrown.getMessage()).contains("stopped the call")
                  && !Thread.interrupted()) {
                timeouts.incrementAndGet();
              } else {
                System.out.println(thrown);
              }
            }
          });
    }
    callers.shutdown();
    callers.awaitTermination(1, TimeUnit.HOURS);
    return timeouts.get();
  }

  private static void hangOnce(int way, int port) throws Throwable {
    if (way == 0) {
      Stuck.onSleep();
    } else if (way == 1) {
      Stuck.onRead(port);
    } else if (way == 2) {
      JdkHttp.get("http://127.0.0.1:" + port + "/hang");
    } else {
      JdkHttp.getAsync("http://127.0.0.1:" + port + "/hang");
    }
  }

  public static void fetch(int times, String url) throws IOException, InterruptedException {
    for (int call = 0; call < times; call++) {
      JdkHttp.get(url);
    }
  }
}
