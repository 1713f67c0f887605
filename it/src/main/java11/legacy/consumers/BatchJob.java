package legacy.consumers;

import io.netty.channel.DefaultEventLoop;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;

/** A job that is no consumer, and makes its calls from various places. */
public final class BatchJob {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static volatile CompletableFuture<String> begun = new CompletableFuture<>();

  private BatchJob() {}

  private static HttpRequest.Builder request(String url) {
    return HttpRequest.newBuilder(URI.create(url));
  }

  private static int get(String url) throws IOException, InterruptedException {
    return HTTP.send(request(url).build(), BodyHandlers.discarding()).statusCode();
  }

  private static CompletableFuture<Integer> getAsync(String url) {
    return HTTP.sendAsync(request(url).build(), BodyHandlers.discarding())
        .thenApply(HttpResponse::statusCode);
  }

  public static int post(String url) throws IOException, InterruptedException {
    HttpRequest order = request(url).POST(BodyPublishers.ofString("order")).build();
    return HTTP.send(order, BodyHandlers.discarding()).statusCode();
  }

  /** The JDK writes over the file without truncating it. */
  public static String download(String url) throws IOException, InterruptedException {
    Path file = Files.createTempFile(Path.of("."), "download", null);
    return Files.readString(HTTP.send(request(url).build(), BodyHandlers.ofFile(file)).body());
  }

  public static List<Integer> manyAtOnce(String url, int count) {
    List<CompletableFuture<Integer>> calls = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      calls.add(getAsync(url));
    }
    return calls.stream().map(CompletableFuture::join).collect(Collectors.toList());
  }

  public static String beginAndCancel(String url) {
    return getAsync(url).cancel(true) ? "was waiting" : "had ended";
  }

  public static boolean connect(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      return connection.isValid(0);
    }
  }

  public static int withDeadline(String url) throws IOException, InterruptedException {
    return get(url);
  }

  public static void inTransaction(String url) throws Exception {
    try {
      new Handler(url, "inTransaction").handle("row");
    } catch (IllegalStateException failure) {
      throw new IOException(failure.getMessage(), failure);
    }
  }

  public static int onEventLoop(String url) throws Exception {
    DefaultEventLoop loop = new DefaultEventLoop();
    try {
      return loop.submit(() -> get(url)).get();
    } catch (ExecutionException failure) {
      throw new IOException(failure.getMessage(), failure);
    } finally {
      var unused = loop.shutdownGracefully();
    }
  }

  /** Makes a blocking call on another thread, and returns once that thread sleeps. */
  public static void begin(String url) throws InterruptedException {
    CompletableFuture<String> outcome = new CompletableFuture<>();
    begun = outcome;
    Thread thread =
        Consumers.background(
            () -> {
              try {
                outcome.complete(String.valueOf(get(url)));
              } catch (IOException failure) {
                outcome.complete(failure.toString());
              }
            });
    thread.start();
    while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
      Thread.sleep(10);
    }
  }

  public static String outcome() {
    return begun.join();
  }

  public static void printOutcomeAtExit() {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(outcome())));
  }
}
