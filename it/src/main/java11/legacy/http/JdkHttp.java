package legacy.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/** Calls through the JDK's HttpClient. An answer is given as "status body". */
public final class JdkHttp {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Map<String, CompletableFuture<?>> BEGUN = new ConcurrentHashMap<>();

  private JdkHttp() {}

  public static String get(String url) throws IOException, InterruptedException {
    return send(request(url));
  }

  public static String post(String url, String body) throws IOException, InterruptedException {
    return send(request(url).POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  public static String postWithHeader(String url, String body, String name, String value)
      throws IOException, InterruptedException {
    return send(request(url).header(name, value).POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  public static String put(String url, String body) throws IOException, InterruptedException {
    return send(request(url).PUT(HttpRequest.BodyPublishers.ofString(body)));
  }

  /** The body can be read only once. */
  public static String putStream(String url, String body) throws IOException, InterruptedException {
    InputStream stream = new ByteArrayInputStream(body.getBytes(UTF_8));
    return send(request(url).PUT(HttpRequest.BodyPublishers.ofInputStream(() -> stream)));
  }

  /** Downloads to a file and returns what the file then holds. */
  public static String download(String url, String file) throws IOException, InterruptedException {
    return Files.readString(
        CLIENT.send(request(url).build(), HttpResponse.BodyHandlers.ofFile(Path.of(file))).body());
  }

  public static String getOrApologise(String url) throws InterruptedException {
    try {
      return get(url);
    } catch (IOException e) {
      return "sorry: " + e.getMessage();
    }
  }

  /** Ends as {@link #get} does. An exception from sendAsync itself comes as an AssertionError. */
  public static String getAsync(String url) throws Throwable {
    return await(sendAsync(request(url)));
  }

  public static String postAsync(String url, String body) throws Throwable {
    return await(sendAsync(request(url).POST(HttpRequest.BodyPublishers.ofString(body))));
  }

  /** Begins a GET for {@link #cancel}. */
  public static void begin(String url) {
    BEGUN.put(url, sendAsync(request(url)));
  }

  public static boolean cancel(String url) {
    CompletableFuture<?> future = Objects.requireNonNull(BEGUN.remove(url));
    future.cancel(true);
    return future.isDone();
  }

  private static HttpRequest.Builder request(String url) {
    return HttpRequest.newBuilder(URI.create(url));
  }

  private static String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return describe(CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString()));
  }

  private static CompletableFuture<HttpResponse<String>> sendAsync(HttpRequest.Builder request) {
    try {
      return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (Exception e) {
      throw new AssertionError("sendAsync threw instead of failing its future", e);
    }
  }

  private static String await(CompletableFuture<HttpResponse<String>> future) throws Throwable {
    try {
      return describe(future.get());
    } catch (ExecutionException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  private static String describe(HttpResponse<String> response) {
    return (response.statusCode() + " " + response.body()).trim();
  }
}
