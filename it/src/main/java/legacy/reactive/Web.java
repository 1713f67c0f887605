package legacy.reactive;

import java.time.Duration;
import java.util.List;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.util.context.Context;

/** WebClient as it comes, subscribed to on threads that must not block. */
public final class Web {
  private static final WebClient CLIENT = WebClient.create();

  /** Its connector finds the user in the subscriber's context. */
  private static final WebClient PERSONAL =
      WebClient.builder()
          .clientConnector(
              new ReactorClientHttpConnector(
                  HttpClient.create()
                      .headersWhen(
                          headers ->
                              Mono.deferContextual(
                                  context ->
                                      Mono.just(
                                          headers.set("X-User", context.<String>get("user")))))))
          .build();

  private Web() {}

  static Mono<String> get(String url) {
    return get(CLIENT, url);
  }

  private static Mono<String> get(WebClient client, String url) {
    return client.get().uri(url).retrieve().bodyToMono(String.class);
  }

  /** The body, or the class and message of the error and the class of its cause. */
  private static String outcome(Mono<String> call) {
    return call.subscribeOn(Schedulers.parallel())
        .onErrorResume(e -> Mono.just(e.getClass().getSimpleName() + ": " + e.getMessage()))
        .block();
  }

  public static String read(String url) {
    return outcome(get(url));
  }

  public static String readAs(String url, String user) {
    return outcome(
        PERSONAL
            .get()
            .uri(url)
            .retrieve()
            .bodyToMono(String.class)
            .contextWrite(Context.of("user", user)));
  }

  public static String postForm(String url) {
    return outcome(
        CLIENT
            .post()
            .uri(url)
            .body(BodyInserters.fromFormData("item", "7"))
            .retrieve()
            .bodyToMono(String.class));
  }

  /** Asks for the body only after a pause, and gives its length. */
  public static String readLate(String url) {
    return outcome(
        CLIENT
            .get()
            .uri(url)
            .retrieve()
            .bodyToFlux(DataBuffer.class)
            .concatMap(
                buffer -> Mono.delay(Duration.ofMillis(900)).map(tick -> lengthOf(buffer)), 0)
            .reduce(Integer::sum)
            .map(String::valueOf));
  }

  private static int lengthOf(DataBuffer buffer) {
    int length = buffer.readableByteCount();
    DataBufferUtils.release(buffer);
    return length;
  }

  /** {@link Arrivals} for two paths of one host, which share the client's pool. */
  public static List<Long> load(String healthy, String hanging, int seconds)
      throws InterruptedException {
    ConnectionProvider pool =
        ConnectionProvider.builder("pool").maxConnections(50).pendingAcquireMaxCount(-1).build();
    WebClient client =
        WebClient.builder()
            .clientConnector(new ReactorClientHttpConnector(HttpClient.create(pool)))
            .build();
    get(client, healthy + "/warm").repeat(200).blockLast();
    return Arrivals.run(
        seconds,
        well ->
            get(client, well ? healthy : hanging)
                .timeout(Duration.ofMillis(Arrivals.PATIENCE_MILLIS))
                .toFuture());
  }

  /** Many requests at once. Gives the number that were answered. */
  public static long flood(String url, int count) {
    return Flux.range(0, count)
        .flatMap(
            n -> get(url).subscribeOn(Schedulers.parallel()).onErrorResume(e -> Mono.empty()), 32)
        .count()
        .block();
  }
}
