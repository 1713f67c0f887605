package demo.run;

import demo.run.Sample.Answer;
import demo.run.Sample.Page;
import demo.run.Sample.Phase;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Users of A, half of them ordering and half browsing. The load is open-loop: requests leave on
 * schedule whether or not earlier ones were answered.
 */
public final class Load implements AutoCloseable {
  /** A user who has waited this long leaves. */
  public static final Duration PATIENCE = Duration.ofSeconds(2);

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final List<CompletableFuture<Sample>> sent = new CopyOnWriteArrayList<>();
  private final URI storefront;
  private volatile Phase phase = Phase.HEALTHY;

  public Load(URI storefront) {
    this.storefront = storefront;
  }

  /** Sends unmeasured requests until the JVMs have loaded their classes and answer in full. */
  public void warmUp() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    int fullInARow = 0;
    while (fullInARow < 20) {
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("the services never gave full answers");
      }
      if (send(Page.ORDER, System.nanoTime()).join().answer() == Answer.FULL) {
        fullInARow++;
      } else {
        fullInARow = 0;
        Thread.sleep(100);
      }
    }
  }

  // The schedule ends with the executor, and send reports each failure as a sample.
  @SuppressWarnings("FutureReturnValueIgnored")
  public void start(int requestsPerSecond) {
    long period = TimeUnit.SECONDS.toNanos(1) / requestsPerSecond;
    long start = System.nanoTime();
    clock.scheduleAtFixedRate(
        () ->
            sent.add(
                send(
                    sent.size() % 2 == 0 ? Page.ORDER : Page.CATALOG,
                    start + sent.size() * period)),
        0,
        period,
        TimeUnit.NANOSECONDS);
  }

  /** Labels the requests that are sent from now on. */
  public void enter(Phase next) {
    phase = next;
  }

  /** The requests that have ended so far. */
  public Tally ended() {
    return new Tally(
        sent.stream().filter(CompletableFuture::isDone).map(CompletableFuture::join).toList());
  }

  /** Stops sending, and waits for the requests that are still out. */
  public Tally finish() throws InterruptedException {
    clock.shutdown();
    clock.awaitTermination(1, TimeUnit.MINUTES);
    return new Tally(sent.stream().map(CompletableFuture::join).toList());
  }

  @Override
  public void close() {
    clock.shutdownNow();
  }

  private CompletableFuture<Sample> send(Page page, long due) {
    Phase sentIn = phase;
    HttpRequest request =
        HttpRequest.newBuilder(storefront.resolve(page.path())).timeout(PATIENCE).build();
    return client
        .sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .thenApply(Load::judge)
        .exceptionally(failure -> Answer.ERROR)
        .thenApply(
            answer -> {
              Duration latency = Duration.ofNanos(System.nanoTime() - due);
              return new Sample(
                  sentIn,
                  page,
                  latency.compareTo(PATIENCE) < 0 ? answer : Answer.TOO_LATE,
                  latency);
            });
  }

  private static Answer judge(HttpResponse<String> response) {
    if (response.statusCode() != 200) {
      return Answer.ERROR;
    }
    return response.body().endsWith("stock unknown") ? Answer.FALLBACK : Answer.FULL;
  }
}
