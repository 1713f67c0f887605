package legacy.queue;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An application that runs short of heap or stack, and survives. */
public final class Shortage {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private static final int PAUSE_MILLIS = 100;

  private Shortage() {}

  /** Posts one array of this size many times at once, and gives the statuses. */
  public static List<String> postLarge(String url, int bytes, int times) {
    byte[] body = new byte[bytes];
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    List<CompletableFuture<String>> calls =
        Stream.generate(() -> CLIENT.sendAsync(request, HttpResponse.BodyHandlers.discarding()))
            .limit(times)
            .map(
                call ->
                    call.handle(
                        (response, failure) ->
                            failure == null ? "" + response.statusCode() : failure.toString()))
            .collect(Collectors.toList());
    return calls.stream().map(CompletableFuture::join).collect(Collectors.toList());
  }

  /** Keeps the heap full for at least this long. */
  public static void fillHeap(int millis) {
    Object @Nullable [] kept = null;
    LockSupport.parkNanos(1); // Linking a call may allocate, so it is linked beforehand.
    for (int size = 1 << 16, pauses = 0; pauses < millis / PAUSE_MILLIS; ) {
      try {
        Object[] more = new Object[size];
        more[0] = kept;
        kept = more;
      } catch (OutOfMemoryError full) {
        if (size > 1) {
          size /= 16;
        } else {
          pauses++;
          LockSupport.parkNanos(PAUSE_MILLIS * 1_000_000L);
        }
      }
    }
  }

  /** Posts at every depth from the end of the stack upwards, until a post gets through. */
  @SuppressWarnings("InfiniteRecursion")
  public static String postAtTheEndOfTheStack(String url, String body)
      throws IOException, InterruptedException {
    try {
      return postAtTheEndOfTheStack(url, body);
    } catch (StackOverflowError tooDeep) {
      return Till.keyed(url, body);
    }
  }
}
