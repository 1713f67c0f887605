package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.HttpOperation;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.Recording;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.TlsSettings;
import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.net.http.HttpResponse.ResponseInfo;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One request through the JDK's client. The caller's body handler sees only the response that the
 * caller gets: one that may yet be replaced waits, unread, as a {@link HeldBody}.
 */
final class JdkRequest extends HttpOperation implements AsyncOperation {
  /** The client has no way to ask a publisher; these are the ones that can start over. */
  private static final List<String> REPLAYABLE =
      List.of("StringPublisher", "ByteArrayPublisher", "FilePublisher", "EmptyPublisher");

  private static final int SWITCHING_PROTOCOLS = 101;
  private static final String RESEND_ALL = "jdk.httpclient.enableAllMethodRetry";

  private final HttpClient client;
  private final HttpRequest request;
  private final BodyHandler<Object> handler;
  private final boolean async;
  private final AtomicInteger resends = new AtomicInteger();

  /** Once it has, it may have passed on a part of a body, and cannot be given another. */
  private volatile boolean handlerHasBegun;

  private volatile @Nullable WatchedBody<?> reading;
  private volatile @Nullable Resends latest;
  private volatile boolean isHedged;

  JdkRequest(
      Site site,
      HttpClient client,
      HttpRequest request,
      BodyHandler<Object> handler,
      boolean async) {
    super(
        site,
        new RequestLine(
            request.method(),
            request.uri().getScheme(),
            request.uri().getHost(),
            request.uri().getPort(),
            request.uri().getRawPath()));
    this.client = client;
    this.request = request;
    this.handler = handler;
    this.async = async;
  }

  @Override
  protected URI uri() {
    return request.uri();
  }

  @Override
  protected Map<String, List<String>> requestHeaders() {
    return request.headers().map();
  }

  @Override
  protected boolean isBodyReplayable() {
    Class<?> type =
        request.bodyPublisher().orElseGet(HttpRequest.BodyPublishers::noBody).getClass();
    return type.getName().startsWith("jdk.internal.net.http.")
        && REPLAYABLE.contains(type.getSimpleName());
  }

  @Override
  protected byte @Nullable [] requestBody(int limit) throws IOException {
    HttpRequest.BodyPublisher publisher =
        request.bodyPublisher().orElseGet(HttpRequest.BodyPublishers::noBody);
    return publisher.contentLength() > limit ? null : Bodies.read(publisher);
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    Resends attempt = latest;
    if (thrown instanceof TimedOut) {
      return attempt != null && attempt.stoppedUnsent;
    }
    return (thrown instanceof ConnectException || thrown instanceof HttpConnectTimeoutException)
        && (client.followRedirects() == HttpClient.Redirect.NEVER
            || (thrown instanceof ConnectException && attempt != null && attempt.failedUnanswered))
        && System.getProperty(RESEND_ALL) == null;
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return !handlerHasBegun ? super.repeatable(call) : Repeatable.NEVER;
  }

  @Override
  protected int status(@Nullable Object result, @Nullable Throwable thrown) {
    return result == null ? -1 : ((HttpResponse<?>) result).statusCode();
  }

  @Override
  protected @Nullable String responseHeader(@Nullable Object result, String name) {
    return result == null
        ? null
        : ((HttpResponse<?>) result).headers().firstValue(name).orElse(null);
  }

  @Override
  protected @Nullable Object client(boolean evenSo) {
    return evenSo || (client.cookieHandler().isEmpty() && client.authenticator().isEmpty())
        ? client
        : null;
  }

  @Override
  protected boolean hasBody() {
    return request.bodyPublisher().filter(body -> body.contentLength() != 0).isPresent();
  }

  /** A client that was given no selector keeps the one that was the default when it was built. */
  @Override
  protected @Nullable Object networkRoute() {
    return line.scheme.equals("https")
            && !TlsSettings.showOneIdentity(client.sslContext().getSocketFactory())
        ? null
        : Proxies.chosenBy((ProxySelector) Fields.read(client, "proxySelector"), line);
  }

  @Override
  protected boolean hasOwnTransport() {
    return client.proxy().filter(own -> own != ProxySelector.getDefault()).isPresent()
        || (line.scheme.equals("https")
            && !TlsSettings.areTheDefault(client.sslContext().getSocketFactory()));
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return super.mayThrow(checked) || checked == InterruptedException.class;
  }

  @Override
  public boolean mayChangeThread() {
    return true;
  }

  @Override
  public CompletableFuture<?> promise(CompletableFuture<@Nullable Object> outcome) {
    return ResponseFuture.following(outcome);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    WatchedBody<?> body = reading;
    if (body != null) {
      body.abort();
    }
    Resends attempt = latest;
    // Under a hedge the latest attempt need not be the one that timed out.
    if (attempt != null && !isHedged && System.getProperty(RESEND_ALL) == null) {
      attempt.timedOut();
    }
    return Bodies.timeout(message, cause);
  }

  @Override
  public @Nullable Object[] beforeAttempt(CallView call) {
    @Nullable Object[] arguments = call.arguments().clone();
    // The call is reused by its thread, and the handler may run after that has left it.
    CallView view = call.snapshot();
    isHedged = call.rule().hedge != null;
    BodyHandler<Object> deciding = info -> subscriberFor(view, info);
    RetrySettings retry = call.rule().retry;
    boolean clientMayResend = request.method().equals("GET") || request.method().equals("HEAD");
    // The first attempt may always recover from a pooled connection that the server has closed.
    int spare =
        retry != null && clientMayResend && call.attempts() > 0
            ? retry.maxAttempts - call.attempts() - 1
            : Integer.MAX_VALUE;
    Resends attempt =
        new Resends(view, deciding, spare, clientMayResend ? resends : new AtomicInteger());
    latest = attempt;
    if (hasBody() && !isBodySmallAndAtHand()) {
      HttpRequest.BodyPublisher followed =
          new FollowedPublisher(request.bodyPublisher().orElseThrow(), upload(), attempt::ports);
      arguments[0] = new Readdressed(request, request.uri(), request.headers(), followed);
    }
    arguments[1] = attempt;
    return arguments;
  }

  private boolean isBodySmallAndAtHand() {
    return request.bodyPublisher().orElseThrow().contentLength() <= Upload.SMALL_BYTES
        && isBodyReplayable();
  }

  @Override
  public int ownResends() {
    return resends.getAndSet(0);
  }

  private BodySubscriber<Object> subscriberFor(CallView call, ResponseInfo info) {
    Rule rule = call.rule();

    if (isHedgedBy(rule)
        || streamsEvents(info)
        || (call.mayReplaceFailure() && hasFailed(rule, info))) {
      return BodySubscribers.mapping(
          BodySubscribers.ofPublisher(), body -> new HeldBody(info, body));
    }
    return callersSubscriber(call, info);
  }

  /** The attempt of such a response ends at its head, whichever body handler the caller has. */
  private static boolean streamsEvents(ResponseInfo info) {
    return isEventStream(info.headers().firstValue("Content-Type").orElse(null));
  }

  private boolean hasFailed(Rule rule, ResponseInfo info) {
    int status = info.statusCode();
    String type =
        mayBeSoapFault(status) ? info.headers().firstValue("Content-Type").orElse(null) : null;
    return judgeStatus(rule, status, type) == Verdict.FAILURE;
  }

  /** Then only the response that wins may reach the caller's handler. */
  boolean isHedgedBy(Rule rule) {
    return rule.hedge != null && repeatableAtOnce(new Object[0]).allows(rule.hedge.idempotent);
  }

  @Override
  public boolean runsSideBySide() {
    return true;
  }

  private BodySubscriber<Object> beginHandler(ResponseInfo info) {
    BodySubscriber<Object> own = handler.apply(info);
    if (!Bodies.startsOver(own)) {
      handlerHasBegun = true;
    }
    return own;
  }

  private BodySubscriber<Object> callersSubscriber(CallView call, ResponseInfo info) {
    BodySubscriber<Object> own = beginHandler(info);
    Recording recording = recording(call, info.statusCode(), () -> info.headers().map());
    if (info.statusCode() == SWITCHING_PROTOCOLS
        || (recording == null
            && call.idleNanos() == Environment.NEVER
            && (ClientExchange.STOPS_WHEN_CANCELLED || call.stopsAt() == Environment.NEVER))) {
      return own;
    }
    WatchedBody<Object> watched = new WatchedBody<>(own, call.guard(), call.idleNanos(), recording);
    reading = watched;
    return watched;
  }

  @Override
  public void discard(Object result) {
    Bodies.discard(((HttpResponse<?>) result).body());
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    HttpResponse<?> response = (HttpResponse<?>) call.result();
    if (response == null || !(response.body() instanceof HeldBody)) {
      return null;
    }
    HeldBody held = (HeldBody) response.body();
    // The attempt is over, but its body is part of the call, and may stall like any other.
    long patience =
        Math.min(
            call.idleNanos(), streamsEvents(held.info) ? Environment.NEVER : call.timeoutNanos());
    try {
      WatchedBody<?> subscriber =
          new WatchedBody<>(
              handler.apply(held.info),
              call.guard(),
              patience,
              recording(call, held.info.statusCode(), () -> held.info.headers().map()));
      CompletableFuture<Object> delivered = new CompletableFuture<>();
      Future<?> unused =
          Bodies.feed(held.body, subscriber)
              .whenComplete(
                  (body, failure) -> {
                    if (failure != null) {
                      delivered.completeExceptionally(failure);
                    } else {
                      delivered.complete(new Response(response, response.headers(), body));
                    }
                  });
      unused =
          delivered.whenComplete(
              (whole, failure) -> {
                if (delivered.isCancelled()) {
                  subscriber.abort();
                }
              });
      return async ? delivered : awaitHere(delivered);
    } catch (RuntimeException thrownByHandler) {
      Bodies.discard(held);
      return CompletableFuture.failedFuture(new IOException(thrownByHandler));
    }
  }

  /**
   * The deadline of an enclosing call, or an interrupt, ends the wait as it would end {@code send}.
   */
  private CompletableFuture<?> awaitHere(CompletableFuture<?> delivered) {
    ResilienceCall token = Calls.get().afterwards(null, this);
    Throwable failure = null;
    try {
      delivered.get();
    } catch (InterruptedException e) {
      delivered.cancel(true);
      failure = e;
    } catch (ExecutionException e) {
      failure = e.getCause();
    }
    try {
      Tokens.exit(token, failure);
    } catch (IOException timeout) {
      failure = timeout;
      Future<?> unused = delivered.thenAccept(this::discard);
    }
    return failure == null ? delivered : CompletableFuture.failedFuture(failure);
  }

  @Override
  public Object injectedStatus(CallView call, int status) {
    Response response = new Response(request, PlainResponse.injected(status), null);
    return new Response(
        response, response.headers(), new HeldBody(response, Bodies.publisher(new byte[0])));
  }

  @Override
  protected CompletableFuture<?> respond(PlainResponse plain) throws IOException {
    if (handlerHasBegun) {
      throw new IOException("the caller's body handler has had a part of another response");
    }
    Response head = new Response(request, plain, null);
    return Bodies.feed(Bodies.publisher(plain.body()), handler.apply(head))
        .thenApply(body -> new Response(request, plain, body));
  }

  @Override
  protected @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule)
      throws IOException, InterruptedException {
    if (!forwardCredentials && client(false) == null) {
      return null;
    }
    HttpRequest elsewhere =
        new Readdressed(
            request,
            uri,
            HttpHeaders.of(headers, (name, value) -> true),
            request.bodyPublisher().orElse(null));
    BodyHandler<Object> unlessFailed =
        info -> hasFailed(rule, info) ? BodySubscribers.replacing(null) : beginHandler(info);
    CompletableFuture<? extends HttpResponse<?>> sent =
        async
            ? client.sendAsync(elsewhere, unlessFailed)
            : CompletableFuture.completedFuture(client.send(elsewhere, unlessFailed));
    return sent.thenApply(
        response -> {
          Map<String, List<String>> marked = HeaderMaps.create();
          marked.putAll(response.headers().map());
          marked.putIfAbsent(FALLBACK_HEADER, List.of("alternate"));
          return new Response(
              response, HttpHeaders.of(marked, (name, value) -> true), response.body());
        });
  }
}
