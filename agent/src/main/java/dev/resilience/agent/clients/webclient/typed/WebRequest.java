package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.clients.reactor.typed.MonoSubscription;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.web.reactive.function.BodyInserter;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscription to an exchange. An attempt ends at the response's head. */
@SuppressWarnings("FutureReturnValueIgnored")
final class WebRequest extends TypedRequest<ClientResponse> {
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

  /** The headers with those that the codec adds, once the body has been written for the queue. */
  private @Nullable HttpHeaders written;

  WebRequest(
      Site site,
      Internals internals,
      ExchangeFunction function,
      ClientRequest request,
      MonoSubscription subscription) {
    super(site, new RequestLine(request.method().name(), request.url()), function);
    this.internals = internals;
    this.function = function;
    this.request = request;
    this.subscription = subscription;
  }

  @SuppressWarnings("unchecked") // The Mono of an exchange gives a response.
  private CompletableFuture<ClientResponse> subscribeTo(@Nullable Object exchange) {
    Publisher<?> mono = (Publisher<?>) Objects.requireNonNull(exchange);
    CompletableFuture<?> response = subscription.subscribeTo(mono, subscription.currentContext());
    return (CompletableFuture<ClientResponse>) response;
  }

  @Override
  protected HeaderMap headers() {
    HeaderMap headers = mapOf(written != null ? written : request.headers());
    StringJoiner cookies = new StringJoiner("; ");
    request
        .cookies()
        .forEach((name, values) -> values.forEach(value -> cookies.add(name + "=" + value)));
    if (cookies.length() > 0) {
      headers.add("Cookie", cookies.toString());
    }
    return headers;
  }

  private static HeaderMap mapOf(HttpHeaders headers) {
    HeaderMap map = new HeaderMap();
    headers.forEach(map::addAll);
    return map;
  }

  @Override
  protected OutgoingBody body() {
    return new OutgoingBody(
        request.body().equals(BodyInserters.empty()) ? 0 : -1,
        () -> RequestBodies.isReplayable(request.body()),
        out -> written = RequestBodies.write(request, internals.strategies(function), out));
  }

  @Override
  protected boolean leavesUnsentBodyWhole() {
    return true;
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return attempted ? !connected : IoFailures.neverConnected(thrown);
  }

  /** The request shows what filters have added, but not what its callback or connector will. */
  @Override
  protected boolean mayAddCredentials() {
    return request.httpRequest() != null
        || !RequestBodies.isSprings(request.body())
        || internals.connector(function).mayAddCredentials();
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
  protected ResponseHead head(ClientResponse response) {
    return new ResponseHead(
        internals.status(response), () -> mapOf(response.headers().asHttpHeaders()));
  }

  @Override
  protected ClientResponse withHeader(ClientResponse response, String name, String value) {
    return response.mutate().header(name, value).build();
  }

  @Override
  protected CompletableFuture<ClientResponse> respond(PlainResponse plain) {
    return CompletableFuture.completedFuture(
        ClientResponse.create(plain.status, internals.strategies(function))
            .headers(headers -> plain.headers().forEach(headers::addAll))
            .body(unused -> ResponseBodies.of(plain.body()))
            .build());
  }

  @Override
  protected @Nullable CompletableFuture<ClientResponse> sendTo(Alternate to) {
    if (!to.forwardCredentials
        && (mayAddCredentials() || internals.connector(function).has("sslProvider"))) {
      return null;
    }
    ClientRequest.Builder elsewhere =
        ClientRequest.from(request).url(to.uri).cookies(Map::clear).headers(HttpHeaders::clear);
    to.headers.forEachValue(elsewhere::header);
    return subscribeTo(function.exchange(elsewhere.build()));
  }

  @Override
  protected boolean reachesHostsWithUnderscores() {
    return false;
  }

  @Override
  protected void keep(ClientResponse response) {
    // Each wait and each alternate asks for this, and a body can be read only once.
    if (response != kept) {
      keptBody = ResponseBodies.readAhead(response);
      kept = response;
    }
  }

  @Override
  protected void discard(ClientResponse response) {
    CompletableFuture<byte[]> body = response == kept ? keptBody : null;
    if (body == null) {
      response.releaseBody().timeout(ResponseBodies.DRAIN).subscribe(null, alreadyGone -> {});
    } else {
      Mono.fromFuture(body)
          .timeout(ResponseBodies.DRAIN)
          .subscribe(null, late -> body.cancel(true));
    }
  }

  @Override
  protected Throwable wrap(IOException cause) {
    return new WebClientRequestException(cause, request.method(), request.url(), request.headers());
  }

  @Override
  protected @Nullable Throwable unwrap(@Nullable Throwable thrown) {
    return thrown instanceof WebClientRequestException ? thrown.getCause() : thrown;
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView call, ClientResponse response) {
    HttpHeaders headers = response.headers().asHttpHeaders();
    if (headers.getFirst(PlainResponse.FALLBACK_HEADER) != null
        || headers.getFirst(PlainResponse.INJECTED_HEADER) != null) {
      return null;
    }
    CompletableFuture<byte[]> readAhead = response == kept ? keptBody : null;
    BodyWatch watch = bodies.watchPushed(call, head(response), call.idleNanos());
    if (readAhead == null && !watch.hasWork() && !watch.isJudged()) {
      return null;
    }
    UnaryOperator<Flux<DataBuffer>> wrap =
        own -> {
          Flux<DataBuffer> body =
              readAhead == null ? own : Mono.fromFuture(readAhead).flatMapMany(ResponseBodies::of);
          return ResponseBodies.watched(body, watch, call.guard());
        };
    return CompletableFuture.completedFuture(response.mutate().body(wrap).build());
  }

  /** The request as a call whose attempts are subscriptions. */
  final class Call extends HttpCall<ClientResponse> implements StartsAttempts {
    Call() {
      super(WebRequest.this);
    }

    @Override
    public void follow(CompletableFuture<@Nullable Object> outcome) {
      subscription.follow(outcome, this::discard);
    }

    /** Each attempt has a Mono of its own, since the connector's keeps its response in a field. */
    @Override
    public CompletableFuture<?> attempt(long deadline) throws Throwable {
      attempted = true;
      AtomicBoolean over = new AtomicBoolean();
      BodyInserter<Object, ClientHttpRequest> followed =
          (out, context) -> {
            // This comes first, so that either this thread sees a stop or the stopping thread sees
            // it.
            connected = true;
            if (over.get()) {
              return Mono.error(new InterruptedIOException("the attempt was given up"));
            }
            return request
                .body()
                .insert(body().exists ? FollowedRequest.around(out, upload) : out, context);
          };
      Object[] arguments = {ClientRequest.from(request).body(followed).build()};
      CompletableFuture<?> response = subscribeTo(woven.invoke(function, arguments));
      response.whenComplete((answer, failure) -> over.set(failure != null));
      return response;
    }

    @Override
    public boolean runsSideBySide() {
      return true;
    }

    @Override
    protected boolean isFailure(Rule rule, Throwable thrown) {
      return super.isFailure(rule, thrown) || Causes.includeAny(thrown, FAILURES);
    }
  }
}
