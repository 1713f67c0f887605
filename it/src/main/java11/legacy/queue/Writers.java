package legacy.queue;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Posts writes with an Idempotency-Key until it is stopped. Each is reported as its body, its
 * status (0 for an exception), and the times at which its call began and ended.
 */
public final class Writers {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Queue<String> REPORTS = new ConcurrentLinkedQueue<>();
  private static volatile boolean stopped;

  private Writers() {}

  /**
   * Writes at a steady rate, without waiting for answers. With a rate of 0, it instead begins each
   * write as soon as the last has been answered.
   */
  public static List<String> write(String url, String name, int perSecond) {
    List<CompletableFuture<?>> calls = new ArrayList<>();
    long start = System.nanoTime();
    for (int i = 0; !stopped; i++) {
      if (perSecond == 0) {
        send(url, name + i);
      } else {
        calls.add(sendAsync(url, name + i));
        LockSupport.parkNanos(
            start + TimeUnit.SECONDS.toNanos(i + 1) / perSecond - System.nanoTime());
      }
    }
    stopped = false;
    return reportsAfter(calls);
  }

  public static void stop() {
    stopped = true;
  }

  /** Begins this many async writes on one thread, and reports them once all are answered. */
  public static List<String> burst(String url, int count) {
    List<CompletableFuture<?>> calls = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      calls.add(sendAsync(url, "burst" + i));
    }
    return reportsAfter(calls);
  }

  private static List<String> reportsAfter(List<CompletableFuture<?>> calls) {
    calls.forEach(CompletableFuture::join);
    List<String> reports = List.copyOf(REPORTS);
    REPORTS.clear();
    return reports;
  }

  private static void send(String url, String body) {
    long began = System.nanoTime();
    try {
      report(
          body,
          began,
          CLIENT.send(request(url, body), HttpResponse.BodyHandlers.discarding()).statusCode());
    } catch (IOException | InterruptedException e) {
      report(body, began, 0);
    }
  }

  private static CompletableFuture<?> sendAsync(String url, String body) {
    long began = System.nanoTime();
    return CLIENT
        .sendAsync(request(url, body), HttpResponse.BodyHandlers.discarding())
        .handle((response, failure) -> failure == null ? response.statusCode() : 0)
        .thenAccept(status -> report(body, began, status));
  }

  private static HttpRequest request(String url, String body) {
    return HttpRequest.newBuilder(URI.create(url))
        .header("Idempotency-Key", body)
        .POST(HttpRequest.BodyPublishers.ofString(body))
        .build();
  }

  private static void report(String body, long began, int status) {
    REPORTS.add(body + " " + status + " " + began + " " + System.nanoTime());
  }
}
