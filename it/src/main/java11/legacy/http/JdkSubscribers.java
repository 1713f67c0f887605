package legacy.http;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Shows how the JDK's HttpClient treats an application's body subscribers. */
public final class JdkSubscribers {
  private JdkSubscribers() {}

  /** Returns for how many of the requests the client asked for the body on another thread. */
  public static int handovers(String url, int requests, boolean hasOwnMapping) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    AtomicInteger handovers = new AtomicInteger();
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .executor(
                task -> {
                  if (task.getClass().getName().contains(".ResponseSubscribers$")) {
                    handovers.incrementAndGet();
                  }
                  threads.execute(task);
                })
            .build();
    BodyHandler<byte[]> handler =
        info ->
            hasOwnMapping
                ? BodySubscribers.mapping(BodySubscribers.ofByteArray(), byte[]::clone)
                : BodySubscribers.ofByteArray();
    try {
      for (int i = 0; i < requests; i++) {
        client.send(HttpRequest.newBuilder(URI.create(url)).build(), handler);
      }
      return handovers.get();
    } finally {
      threads.shutdown();
    }
  }

  /** Returns the failure that the subscriber of a body was given, after its request has failed. */
  public static String endOfSubscriber(String url, boolean async) throws Exception {
    BodySubscriber<byte[]> subscriber = BodySubscribers.ofByteArray();
    try {
      send(url, async, info -> subscriber);
      return "the request returned";
    } catch (IOException | ExecutionException expected) {
      CompletableFuture<byte[]> body = subscriber.getBody().toCompletableFuture();
      return body.handle((whole, failure) -> "told of " + failure).get(20, TimeUnit.SECONDS);
    }
  }

  /** Returns how often a function has run that turns the body's stream into the caller's result. */
  public static int runsOfMapping(String url) throws Exception {
    AtomicInteger runs = new AtomicInteger();
    Function<InputStream, InputStream> counted =
        stream -> {
          runs.incrementAndGet();
          return stream;
        };
    try (InputStream body =
        send(
            url,
            false,
            info -> BodySubscribers.mapping(BodySubscribers.ofInputStream(), counted))) {
      body.readAllBytes();
      return -1;
    } catch (IOException stalled) {
      return runs.get();
    }
  }

  private static <T> T send(String url, boolean async, BodyHandler<T> handler) throws Exception {
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
    return (async ? client.sendAsync(request, handler).get() : client.send(request, handler))
        .body();
  }
}
