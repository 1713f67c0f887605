package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.clients.reactor.typed.MonoSubscription;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.HttpOperation;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Recording;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscription to an exchange. An attempt ends at the response's head. */
@SuppressWarnings("FutureReturnValueIgnored")
final class WebRequest extends HttpOperation implements StartsAttempts {
  /** Reactor Netty's failures that are not I/O errors. */
  private static final List<String> FAILURES =
      Arrays.asList(
          "java.util.concurrent.TimeoutException",
          "io.netty.handler.timeout.TimeoutException",
          "reactor.netty.channel.AbortedException",
          "PoolAcquirePendingLimitException");

  private final Internals internals;
  private final ExchangeFunction function;
  private final ClientRequest request;
  private final MonoSubscription subscription;

  /** Whether any attempt was made, and whether any got as far as a connection to write to. */
  private volatile boolean attempted;

  private volatile boolean connected;

  /** The response that waits for the next attempt, and its body. */
  private volatile @Nullable Object kept;

  private volatile @Nullable CompletableFuture<byte[]> keptBody;

  /** With those that the codec adds, once the body has been written for the queue. */
  private @Nullable HttpHeaders written;

  WebRequest(
      Site site,
      Internals internals,
      ExchangeFunction function,
      ClientRequest request,
      MonoSubscription subscription) {
    super(site, lineOf(request));
    this.internals = internals;
    this.function = function;
    this.request = request;
    this.subscription = subscription;
  }

  private static RequestLine lineOf(ClientRequest request) {
    URI uri = request.url();
    return new RequestLine(
        request.method().name(), uri.getScheme(), uri.getHost(), uri.getPort(), uri.getRawPath());
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> outcome) {
    subscription.follow(outcome, this::discard);
  }

  /** Each has a Mono of its own, since the connector's keeps its response in a field. */
  @Override
  public CompletableFuture<?> attempt(long deadline) throws Throwable {
    attempted = true;
    AtomicBoolean over = new AtomicBoolean();
    ClientRequest watched =
        ClientRequest.from(request)
            .body(
                (out, context) -> {
                  // Set first, so that either this thread sees a stop, or the stopping thread sees
                  // this.
                  connected = true;
                  return over.get()
                      ? Mono.error(new InterruptedIOException("the attempt was given up"))
                      : request
                          .body()
                          .insert(hasBody() ? FollowedRequest.around(out, upload()) : out, context);
                })
            .build();
    CompletableFuture<?> response =
        subscribeTo(
            (Publisher<?>) Objects.requireNonNull(woven.invoke(function, new Object[] {watched})));
    response.whenComplete((answer, failure) -> over.set(failure != null));
    return response;
  }

  private CompletableFuture<?> subscribeTo(Publisher<?> exchange) {
    return subscription.subscribeTo(exchange, subscription.currentContext());
  }

  @Override
  public boolean runsSideBySide() {
    return true;
  }

  @Override
  protected URI uri() {
    return request.url();
  }

  @Override
  protected Map<String, List<String>> requestHeaders() {
    Map<String, List<String>> headers = mapOf(written != null ? written : request.headers());
    StringJoiner cookies = new StringJoiner("; ");
    request
        .cookies()
        .forEach((name, values) -> values.forEach(value -> cookies.add(name + "=" + value)));
    if (cookies.length() > 0) {
      HeaderMaps.add(headers, "Cookie", cookies.toString());
    }
    return headers;
  }

  private static Map<String, List<String>> mapOf(HttpHeaders headers) {
    Map<String, List<String>> map = HeaderMaps.create();
    headers.forEach((name, values) -> map.put(name, new ArrayList<>(values)));
    return map;
  }

  @Override
  protected boolean isBodyReplayable() {
    return RequestBodies.isReplayable(request.body());
  }

  @Override
  protected boolean leavesUnsentBodyWhole() {
    return true;
  }

  @Override
  protected byte @Nullable [] requestBody(int limit) throws IOException {
    HttpHeaders headers = new HttpHeaders();
    byte[] body = RequestBodies.write(request, internals.strategies(function), headers, limit);
    written = headers;
    return body;
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return attempted ? !connected : IoFailures.neverConnected(thrown);
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return super.isFailure(rule, thrown) || Causes.includeAny(thrown, FAILURES);
  }

  @Override
  public String describe(@Nullable Object result, @Nullable Throwable thrown) {
    return super.describe(
        result, thrown instanceof WebClientRequestException ? thrown.getCause() : thrown);
  }

  @Override
  protected int status(@Nullable Object result, @Nullable Throwable thrown) {
    return result == null ? -1 : internals.status((ClientResponse) result);
  }

  @Override
  protected @Nullable String responseHeader(@Nullable Object result, String name) {
    return result == null
        ? null
        : ((ClientResponse) result).headers().asHttpHeaders().getFirst(name);
  }

  /** What filters add is in the request by now, but not what its callback or connector adds. */
  @Override
  protected @Nullable Object client(boolean evenSo) {
    return evenSo || !mayGainCredentials() ? function : null;
  }

  private boolean mayGainCredentials() {
    return request.httpRequest() != null
        || !RequestBodies.isSprings(request.body())
        || internals.connector(function).mayAddCredentials();
  }

  @Override
  protected boolean hasBody() {
    return !request.body().equals(BodyInserters.empty());
  }

  /** A connector's settings are the same for all of its requests. */
  @Override
  protected Object networkRoute() {
    return "";
  }

  @Override
  protected boolean hasOwnTransport() {
    return internals.connector(function).has("sslProvider", "proxyProvider");
  }

  @Override
  protected CompletableFuture<?> respond(PlainResponse response) {
    return CompletableFuture.completedFuture(
        ClientResponse.create(response.status, internals.strategies(function))
            .headers(headers -> response.headers.forEach(headers::addAll))
            .body(unused -> ResponseBodies.of(response.body()))
            .build());
  }

  @Override
  protected @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule) {
    if (!forwardCredentials
        && (mayGainCredentials() || internals.connector(function).has("sslProvider"))) {
      return null;
    }
    ClientRequest elsewhere =
        ClientRequest.from(request)
            .url(uri)
            .cookies(Map::clear)
            .headers(
                own -> {
                  own.clear();
                  headers.forEach(own::addAll);
                })
            .build();
    return subscribeTo(
        function
            .exchange(elsewhere)
            .map(
                response ->
                    response
                        .mutate()
                        .headers(
                            own ->
                                own.set(
                                    FALLBACK_HEADER,
                                    response.headers().header(FALLBACK_HEADER).stream()
                                        .findFirst()
                                        .orElse("alternate")))
                        .build()));
  }

  @Override
  public Throwable rejection(String message) {
    return wrap(super.rejection(message));
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return wrap(super.timeout(message, cause));
  }

  private Throwable wrap(Throwable cause) {
    return new WebClientRequestException(cause, request.method(), request.url(), request.headers());
  }

  @Override
  public void keepDuringWait(Object result) {
    keptBody = ResponseBodies.readAhead((ClientResponse) result);
    kept = result;
  }

  @Override
  public void discard(Object result) {
    CompletableFuture<byte[]> body = result == kept ? keptBody : null;
    if (body == null) {
      ResponseBodies.release((ClientResponse) result);
    } else {
      Mono.fromFuture(body)
          .timeout(ResponseBodies.DRAIN)
          .subscribe(null, late -> body.cancel(true));
    }
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    Throwable thrown = call.thrown();
    if (thrown instanceof IOException) { // An injected one.
      CompletableFuture<?> wrapped = new CompletableFuture<>();
      wrapped.completeExceptionally(wrap(thrown));
      return wrapped;
    }
    ClientResponse response = (ClientResponse) call.result();
    if (response == null
        || responseHeader(response, FALLBACK_HEADER) != null
        || responseHeader(response, INJECTED_HEADER) != null) {
      return null;
    }
    CompletableFuture<byte[]> readAhead = response == kept ? keptBody : null;
    Recording recording =
        recording(
            call, internals.status(response), () -> mapOf(response.headers().asHttpHeaders()));
    long idle = call.idleNanos();
    if (readAhead == null && recording == null && idle == Environment.NEVER) {
      return null;
    }
    Function<Flux<DataBuffer>, Flux<DataBuffer>> watch =
        own -> {
          Flux<DataBuffer> body =
              readAhead == null ? own : Mono.fromFuture(readAhead).flatMapMany(ResponseBodies::of);
          body = recording == null ? body : ResponseBodies.recorded(body, recording);
          return idle == Environment.NEVER ? body : Silence.bounded(body, call.guard(), idle);
        };
    return CompletableFuture.completedFuture(response.mutate().body(watch).build());
  }
}
