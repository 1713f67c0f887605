package legacy.http;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscribers;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** The JDK's HttpClient with an executor of the application's, which sees what is handed to it. */
public final class JdkExecutor {
  private JdkExecutor() {}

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
}
