package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.clients.frameworks.RepeatableBodies;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.Repeats;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TlsSettings;
import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProxySelector;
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
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One request through the JDK's client. The caller's body handler sees only the response that the
 * caller gets: one that may yet be replaced waits, unread, as a {@link HeldBody}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only passes an outcome on.
final class JdkRequest extends TypedRequest<HttpResponse<?>> {
  /** The client has no way to ask a publisher; these are the ones that can start over. */
  private static final List<String> REPLAYABLE =
      List.of("StringPublisher", "ByteArrayPublisher", "FilePublisher", "EmptyPublisher");

  private static final HttpRequest.BodyPublisher NO_BODY = HttpRequest.BodyPublishers.noBody();
  private static final int SWITCHING_PROTOCOLS = 101;
  private static final String RESEND_ALL = "jdk.httpclient.enableAllMethodRetry";

  final Call call = new Call();
  private final HttpClient client;
  private final HttpRequest request;
  private final HttpRequest.BodyPublisher publisher;
  private final BodyHandler<Object> handler;
  private final boolean async;
  private volatile @Nullable WatchedBody<?> reading;
  private volatile @Nullable Attempt latest;

  JdkRequest(
      Site site,
      HttpClient client,
      HttpRequest request,
      BodyHandler<Object> handler,
      boolean async) {
    super(site, new RequestLine(request.method(), request.uri()), client);
    this.client = client;
    this.request = request;
    HttpRequest.BodyPublisher own = request.bodyPublisher().orElse(NO_BODY);
    this.publisher =
        own.contentLength() != 0 && RepeatableBodies.isSendingOne() ? new CopiedBody(own) : own;
    this.handler = handler;
    this.async = async;
  }

  @Override
  protected HeaderMap headers() {
    return HeaderMap.copyOf(request.headers().map());
  }

  @Override
  protected OutgoingBody body() {
    return new OutgoingBody(
        publisher.contentLength(),
        () ->
            publisher instanceof CopiedBody
                ? ((CopiedBody) publisher).startsOver()
                : isReplayable(publisher),
        out -> out.write(Bodies.read(publisher)));
  }

  private static boolean isReplayable(HttpRequest.BodyPublisher publisher) {
    Class<?> type = publisher.getClass();
    return type.getName().startsWith("jdk.internal.net.http.")
        && REPLAYABLE.contains(type.getSimpleName());
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    Attempt attempt = latest;
    if (thrown instanceof TimedOut) {
      return attempt != null && attempt.stoppedUnsent;
    }
    return (thrown instanceof ConnectException || thrown instanceof HttpConnectTimeoutException)
        && (client.followRedirects() == HttpClient.Redirect.NEVER
            || (thrown instanceof ConnectException && attempt != null && attempt.failedUnanswered))
        && System.getProperty(RESEND_ALL) == null;
  }

  @Override
  protected boolean reachesHostsWithUnderscores() {
    return false;
  }

  @Override
  protected boolean mayAddCredentials() {
    return client.cookieHandler().isPresent() || client.authenticator().isPresent();
  }

  /** A client that was given no selector keeps the one that was the default when it was built. */
  @Override
  protected @Nullable Object networkRoute() {
    return line.isSecure() && !TlsSettings.showOneIdentity(client.sslContext().getSocketFactory())
        ? null
        : Proxies.chosenBy((ProxySelector) Fields.read(client, "proxySelector"), line);
  }

  @Override
  protected boolean hasOwnTransport() {
    return client.proxy().filter(own -> own != ProxySelector.getDefault()).isPresent()
        || (line.isSecure() && !TlsSettings.areTheDefault(client.sslContext().getSocketFactory()));
  }

  @Override
  protected @Nullable Object[] prepare(CallView guarded) {
    // The first attempt may always recover from a pooled connection that the server has closed.
    sends.onNewConnection = guarded.attempts() > 0;
    // The view is reused by its thread, and the handler may run after that has left the call.
    CallView view = guarded.snapshot();
    Attempt attempt = new Attempt(this, view, async);
    latest = attempt;
    @Nullable Object[] arguments = guarded.arguments().clone();
    long length = publisher.contentLength();
    if (length != 0 && (length > Upload.SMALL_BYTES || !isReplayable(publisher))) {
      // A body is copied only if something could send it again.
      HttpRequest.BodyPublisher sent =
          view.mayReplaceFailure() || view.rule().hedge != null
              ? publisher
              : request.bodyPublisher().orElse(publisher);
      HttpRequest.BodyPublisher followed = Bodies.followed(sent, upload, attempt::ports);
      arguments[0] = new Readdressed(request, request.uri(), request.headers(), followed);
    }
    arguments[1] = attempt;
    return arguments;
  }

  BodySubscriber<Object> subscriberFor(CallView guarded, ResponseInfo info) {
    Rule rule = guarded.rule();
    ResponseHead head = headOf(info);
    if (call.isHedgedBy(rule)
        || streamsEvents(info)
        || (guarded.mayReplaceFailure() && hasFailed(rule, head))) {
      return BodySubscribers.mapping(
          BodySubscribers.ofPublisher(), body -> new HeldBody(info, body));
    }
    BodySubscriber<Object> own = beginHandler(info);
    if (info.statusCode() == SWITCHING_PROTOCOLS) {
      return own;
    }
    BodyWatch watch = bodies.watchPushed(guarded, head, guarded.idleNanos());
    WatchedBody<Object> watched = Subscribers.watched(own, guarded.guard(), watch);
    reading = watched;
    return watched;
  }

  /** The attempt of such a response ends at its head, whichever body handler the caller has. */
  private static boolean streamsEvents(ResponseInfo info) {
    List<String> types = info.headers().map().get("Content-Type"); // firstValue makes a stream.
    return types != null && ResponseHead.isEventStream(types.get(0));
  }

  private BodySubscriber<Object> beginHandler(ResponseInfo info) {
    BodySubscriber<Object> own = handler.apply(info);
    if (!Subscribers.startsOver(own)) {
      answerHasBegun = true;
    }
    return own;
  }

  private static ResponseHead headOf(ResponseInfo info) {
    return new ResponseHead(info.statusCode(), () -> HeaderMap.copyOf(info.headers().map()));
  }

  @Override
  protected ResponseHead head(HttpResponse<?> response) {
    return new ResponseHead(
        response.statusCode(), () -> HeaderMap.copyOf(response.headers().map()));
  }

  @Override
  protected HttpResponse<?> withHeader(HttpResponse<?> response, String name, String value) {
    HttpHeaders headers = Response.headersOf(head(response).headers().with(name, value));
    return new Response(response, headers, response.body());
  }

  @Override
  protected CompletableFuture<Response> respond(PlainResponse plain) {
    return Bodies.feed(
            Bodies.publisher(plain.body()), handler.apply(new Response(request, plain, null)))
        .thenApply(body -> new Response(request, plain, body));
  }

  @Override
  protected @Nullable CompletableFuture<HttpResponse<Object>> sendTo(Alternate to)
      throws IOException, InterruptedException {
    if (!to.forwardCredentials && mayAddCredentials()) {
      return null;
    }
    HttpRequest elsewhere =
        new Readdressed(
            request,
            to.uri,
            Response.headersOf(to.headers),
            request.bodyPublisher().isPresent() ? publisher : null);
    BodyHandler<Object> unlessFailed =
        info -> to.discards(headOf(info)) ? BodySubscribers.replacing(null) : beginHandler(info);
    return async
        ? client.sendAsync(elsewhere, unlessFailed)
        : CompletableFuture.completedFuture(client.send(elsewhere, unlessFailed));
  }

  @Override
  protected void discard(HttpResponse<?> response) {
    Bodies.discard(response.body());
  }

  @Override
  protected @Nullable CompletableFuture<?> deliverWithoutResponse(
      CallView guarded, @Nullable Throwable thrown) {
    releaseCopy();
    return null;
  }

  private void releaseCopy() {
    if (publisher instanceof CopiedBody) {
      ((CopiedBody) publisher).release();
    }
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView guarded, HttpResponse<?> response) {
    releaseCopy();
    if (!(response.body() instanceof HeldBody)) {
      return null;
    }
    HeldBody held = (HeldBody) response.body();
    // The attempt is over, but its body is part of the call, and may stall like any other.
    long timeout = streamsEvents(held.info) ? Environment.NEVER : guarded.timeoutNanos();
    BodyWatch watch =
        bodies.watchPushed(guarded, headOf(held.info), Math.min(guarded.idleNanos(), timeout));
    try {
      WatchedBody<?> subscriber =
          new WatchedBody<>(handler.apply(held.info), guarded.guard(), watch);
      CompletableFuture<Object> delivered = new CompletableFuture<>();
      Bodies.feed(held.body, subscriber)
          .whenComplete(
              (body, failure) -> {
                if (failure != null) {
                  delivered.completeExceptionally(failure);
                } else {
                  delivered.complete(new Response(response, response.headers(), body));
                }
              });
      onCancel(delivered, () -> subscriber.stop(new CancellationException()));
      return async ? delivered : awaitHere(delivered);
    } catch (RuntimeException thrownByHandler) {
      Bodies.discard(held);
      return failed(new IOException(thrownByHandler));
    }
  }

  /**
   * The deadline of an enclosing call, or an interrupt, ends the wait as it would end {@code send}.
   */
  private CompletableFuture<?> awaitHere(CompletableFuture<?> delivered) {
    ResilienceCall token = Calls.get().afterwards(null, call);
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
      delivered.thenAccept(call::discard);
    }
    return failure == null ? delivered : failed(failure);
  }

  /** The request as a call that may be async, hedged or moved to a pool. */
  final class Call extends HttpCall<HttpResponse<?>> implements AsyncOperation {
    Call() {
      super(JdkRequest.this);
    }

    /** Under a hedge, only the response that wins may reach the caller's handler. */
    boolean isHedgedBy(Rule rule) {
      return rule.hedge != null && repeatableAtOnce(new Object[0]).allows(rule.hedge.idempotent);
    }

    @Override
    public boolean runsSideBySide() {
      return true;
    }

    @Override
    public boolean mayChangeThread() {
      return true;
    }

    @Override
    public boolean mayThrow(Class<? extends Throwable> checked) {
      return super.mayThrow(checked) || checked == InterruptedException.class;
    }

    @Override
    public CompletableFuture<?> promise(CompletableFuture<@Nullable Object> outcome) {
      CompletableFuture<?> future = ResponseFuture.following(outcome);
      future.whenComplete(
          (response, failure) -> {
            if (!outcome.isDone() && !future.isCancelled()) {
              givenUp(outcome);
            }
          });
      return future;
    }

    /**
     * After {@code orTimeout} or {@code completeOnTimeout}, nobody can get the answer to a read. A
     * write goes on, and so does a body that the caller's handler has begun to take.
     */
    private void givenUp(CompletableFuture<?> outcome) {
      Attempt attempt = latest;
      if (Repeats.isSafe(line.method) && (attempt == null || !attempt.answered)) {
        outcome.cancel(true);
      } else if (attempt != null && (!attempt.answered || reading != null)) {
        attempt.wasGivenUp();
      }
    }

    @Override
    public Throwable timeout(String message, @Nullable Throwable cause) {
      WatchedBody<?> body = reading;
      if (body != null) {
        body.stop(Bodies.timeout(message, null));
      }
      Attempt attempt = latest;
      // Under a hedge the latest attempt need not be the one that timed out.
      if (attempt != null
          && attempt.call.rule().hedge == null
          && System.getProperty(RESEND_ALL) == null) {
        attempt.timedOut();
      }
      return Bodies.timeout(message, cause);
    }

    @Override
    public Object injectedStatus(CallView guarded, int status) {
      Response head = new Response(request, PlainResponse.injected(status), null);
      return new Response(head, head.headers(), new HeldBody(head, Bodies.publisher(new byte[0])));
    }
  }
}
