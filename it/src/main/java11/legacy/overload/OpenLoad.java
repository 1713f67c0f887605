package legacy.overload;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Users who arrive at random, as a Poisson process, whether or not earlier ones were answered. The
 * seed is fixed, so runs at one rate get the same arrivals. Latency counts from when a request was
 * due, so a late sender cannot hide a wait.
 */
public final class OpenLoad {
  /** In place of a status: the agent in this JVM turned the call away. */
  public static final int REJECTED = -1;

  /** In place of a status: no answer came within the user's patience. */
  public static final int UNANSWERED = -2;

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private OpenLoad() {}

  /** Gives, for each GET, when it was due and how long it took, in microseconds, and its status. */
  public static long[][] run(String url, int perSecond, int millis, int patienceMillis)
      throws InterruptedException, ExecutionException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url)).timeout(Duration.ofMillis(patienceMillis)).build();
    ExecutorService users = Executors.newCachedThreadPool();
    try {
      List<Future<long[]>> sent = new ArrayList<>();
      Random arrivals = new Random(1);
      long start = System.nanoTime();
      for (double at = 0; at < millis; at -= Math.log(arrivals.nextDouble()) * 1000 / perSecond) {
        long offset = (long) (at * 1e6);
        Workers.sleepUntil(start + offset);
        sent.add(
            users.submit(
                () -> {
                  int status = send(request);
                  long micros = (System.nanoTime() - start - offset) / 1000;
                  boolean late = status != REJECTED && micros > patienceMillis * 1000L;
                  return new long[] {offset / 1000, micros, late ? UNANSWERED : status};
                }));
      }
      long[][] samples = new long[sent.size()][];
      for (int i = 0; i < samples.length; i++) {
        samples[i] = sent.get(i).get();
      }
      return samples;
    } finally {
      users.shutdown();
    }
  }

  private static int send(HttpRequest request) throws InterruptedException {
    try {
      return CLIENT.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    } catch (IOException e) {
      return String.valueOf(e.getMessage()).contains("rejected the call") ? REJECTED : UNANSWERED;
    }
  }
}
