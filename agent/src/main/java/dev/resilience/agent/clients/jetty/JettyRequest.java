package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.clients.frameworks.RepeatableBodies;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.protocols.http.Statuses;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.UnresolvedAddressException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One request through Jetty's client. */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only passes an outcome on.
final class JettyRequest extends TypedRequest<Reply> {
  /** The request has this object under this name while it is guarded. */
  static final String ATTRIBUTE = "dev.resilience.request";

  private final Api api;
  private final Object request;
  private final @Nullable Object lastListener;
  private final Content content;
  private final boolean isRepeatableStream;

  /** Completes once the application has read a response from memory, or has aborted that. */
  private final CompletableFuture<Boolean> replayed = new CompletableFuture<>();

  /** The body that the listeners were given from memory, if they were. */
  volatile byte @Nullable [] replayedBody;

  private final AtomicBoolean timing = new AtomicBoolean();
  private final long beganAt = System.nanoTime();

  // These are set as the call begins.
  private volatile @Nullable Listeners listeners;
  private volatile @Nullable CompletableFuture<?> outcome;

  /** The headers from before the client added its own. */
  private volatile @Nullable HeaderMap asked;

  private volatile @Nullable CallView view;
  private volatile @Nullable Attempt latest;

  /** Whether the latest attempt has been given a connection. */
  private volatile boolean connected;

  private volatile boolean hadOwnListeners;

  /** The application, or the client's own timeout, has aborted the request with this. */
  private volatile @Nullable Throwable abortCause;

  JettyRequest(Site site, Api api, Object request, @Nullable Object lastListener) {
    super(site, lineOf(request), Objects.requireNonNull(Fields.read(request, "client")));
    this.api = api;
    this.request = request;
    this.lastListener = lastListener;
    isRepeatableStream = api.is12 && RepeatableBodies.isSendingOne();
    content = new Content(api, request);
  }

  private static RequestLine lineOf(Object request) {
    return new RequestLine(
        (String) Api.get(request, "getMethod"),
        (String) Api.get(request, "getScheme"),
        (String) Api.get(request, "getHost"),
        (Integer) Api.get(request, "getPort"),
        (String) Api.call(request, "getPath"),
        (String) Api.call(request, "getQuery"));
  }

  @Override
  protected HeaderMap headers() {
    HeaderMap known = asked;
    return (known != null ? HeaderMap.copyOf(known) : Api.headers(request))
        .orImplied("Content-Type", content.type());
  }

  @Override
  protected HeaderMap headersAsSent() {
    return content.length() == 0
        ? headers()
        : headers()
            .orImplied(
                "Content-Type", (String) Fields.get(identity, "getDefaultRequestContentType"));
  }

  @Override
  protected OutgoingBody body() {
    return new OutgoingBody(content.length(), content::startsOver, content::writeTo);
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return latest != null && !connected;
  }

  @Override
  protected boolean isCancelled() {
    return abortCause != null;
  }

  @Override
  protected @Nullable Throwable ownTimeout(Throwable thrown) {
    return abortCause instanceof TimeoutException ? abortCause : null;
  }

  @Override
  protected boolean mayAddCredentials() {
    return hadOwnListeners || Settings.mayAddCredentials(identity, request);
  }

  @Override
  protected @Nullable Object networkRoute() {
    return Settings.route(identity, request, line);
  }

  @Override
  protected boolean hasOwnTransport() {
    return Settings.haveOwnTransport(identity, request, line);
  }

  @Override
  protected boolean reachesHostsWithUnderscores() {
    return false;
  }

  @Override
  protected @Nullable Object @Nullable [] prepare(CallView call) {
    CallView snapshot = call.snapshot();
    if (view == null && isRepeatableStream && snapshot.mayReplaceFailure()) {
      content.copyFrom(request);
    }
    view = snapshot;
    return null;
  }

  static ResponseHead headOf(Object response) {
    return new ResponseHead((Integer) Api.get(response, "getStatus"), () -> Api.headers(response));
  }

  @Override
  protected ResponseHead head(Reply reply) {
    return headOf(reply.response);
  }

  @Override
  protected Reply withHeader(Reply reply, String name, String value) {
    api.addHeader(reply.response, name, value);
    return reply;
  }

  @Override
  protected CompletableFuture<Reply> respond(PlainResponse plain) {
    Object response = api.newResponse(request);
    Api.call(response, "version", Api.get(request, "getVersion"));
    Api.call(response, "status", plain.status);
    Api.call(response, "reason", "");
    plain.headers().forEachValue((name, value) -> api.addHeader(response, name, value));
    return CompletableFuture.completedFuture(new Reply(response, plain.body(), null));
  }

  @Override
  protected @Nullable CompletableFuture<Reply> sendTo(Alternate to) {
    if (!to.forwardCredentials && Settings.mayAddCredentials(identity, null)) {
      return null;
    }
    Object elsewhere = Api.get(identity, "newRequest", to.uri);
    Api.call(elsewhere, "method", line.method);
    Api.call(elsewhere, "followRedirects", Api.get(request, "isFollowRedirects"));
    Api.call(elsewhere, "timeout", Api.get(request, "getTimeout"), TimeUnit.MILLISECONDS);
    Api.call(Objects.requireNonNull(Fields.read(elsewhere, "headers")), "clear");
    to.headers
        .withoutFraming()
        .forEachValue(
            (name, value) ->
                Api.call(
                    Objects.requireNonNull(Fields.read(elsewhere, "headers")), "add", name, value));
    content.giveTo(elsewhere);
    Attempt alternate =
        new Attempt(this, elsewhere, Objects.requireNonNull(listeners), null, status -> true);
    onCancel(alternate.outcome, () -> Api.call(elsewhere, "abort", alternate.stop));
    Api.call(elsewhere, "send", alternate.listener());
    return alternate.outcome;
  }

  @Override
  protected void discard(Reply reply) {
    if (reply.attempt != null) {
      reply.attempt.abort(reply.attempt.stop);
    }
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView call, Reply reply) {
    return null;
  }

  /** Sends a request past the agent's own advice. */
  void send(Object sent, @Nullable Object listener) {
    try {
      site.invoke(sent, new @Nullable Object[] {listener});
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Is told of every {@code abort}. The client also calls that for a failed connect, and after an
   * exchange has failed.
   */
  void aborted(Throwable cause) {
    Attempt attempt = latest;
    boolean isInFlight = attempt != null && !attempt.ended.isDone();
    boolean isClients =
        cause.equals(Fields.read(Api.exchanges(request).peekLast(), "responseFailure"))
            || (isInFlight
                && !connected
                && (cause instanceof IOException
                    || cause instanceof RejectedExecutionException
                    || cause instanceof UnresolvedAddressException));
    CompletableFuture<?> call = outcome;
    if (!isClients && call != null && call.isDone()) {
      replayed.completeExceptionally(cause);
    }
    if (!isClients && abortCause == null) {
      abortCause = cause;
      if (call != null && (!isInFlight || Objects.requireNonNull(attempt).outcome.isCancelled())) {
        call.cancel(true);
      }
    }
  }

  /** Whether the application has stopped reading a response, which is no fault of the server's. */
  boolean wasEndedByReader(Throwable failure) {
    return failure instanceof AsynchronousCloseException
        || (failure.equals(abortCause) && !(failure instanceof TimeoutException));
  }

  /**
   * While the call waits for a permit or a retry, the client does not keep the request's own
   * timeout.
   */
  void watchDeadline() {
    long timeout = TimeUnit.MILLISECONDS.toNanos((Long) Api.get(request, "getTimeout"));
    Attempt attempt = latest;
    CompletableFuture<?> call = outcome;
    if (timeout <= 0
        || call == null
        || call.isDone()
        || (attempt != null && !attempt.outcome.isDone())
        || timing.getAndSet(true)) {
      return;
    }
    Environment environment = site.rulebook.environment;
    Future<?> timer =
        environment.schedule(
            timeout - (System.nanoTime() - beganAt),
            () ->
                environment.onWorker(
                    () ->
                        Api.call(request, "abort", new TimeoutException("Total timeout elapsed"))));
    call.whenComplete((reply, thrown) -> timer.cancel(false));
  }

  private void launch(Attempt attempt, boolean isRetry) {
    if (attempt.outcome.isDone()) {
      attempt.ended.cancel(false);
      return;
    }
    try {
      if (isRetry) {
        Api.exchanges(request).clear();
        Api.call(Api.get(request, "getConversation"), "clearAttributes");
        content.giveTo(request);
        AtomicReference<@Nullable Throwable> aborted = abortedField();
        aborted.set(null);
        aborted.compareAndSet(null, abortCause);
      }
      Api.set(request, "responseListeners", Objects.requireNonNull(listeners).none());
      send(request, attempt.listener());
      if (attempt.outcome.isCancelled()) {
        attempt.abort(attempt.stop);
      }
    } catch (RuntimeException failure) {
      attempt.ended.cancel(false);
      attempt.outcome.completeExceptionally(failure);
    }
  }

  @SuppressWarnings("unchecked")
  private AtomicReference<@Nullable Throwable> abortedField() {
    return (AtomicReference<@Nullable Throwable>)
        Objects.requireNonNull(Fields.read(request, "aborted"));
  }

  /**
   * Follows the request's progress. The client reports a buffer only once it has written all of it.
   */
  private void listenToRequest() {
    Api.call(
        request,
        "onRequestBegin",
        api.listener(
            (method, arguments) -> {
              connected = true;
              if (content.length() > Upload.SMALL_BYTES) {
                upload.moved(content.length(), this::ports);
              }
            },
            "Request$BeginListener"));
    if (content.length() != 0) {
      Api.call(
          request,
          "onRequestContent",
          api.listener(
              (method, arguments) ->
                  upload.moved(((ByteBuffer) arguments[1]).capacity(), this::ports),
              "Request$ContentListener"));
    }
  }

  private int ports() {
    Object connection = Fields.follow(Api.exchanges(request).peekLast(), "_channel", "connection");
    Object socket = Fields.get(connection, "getEndPoint");
    return SendQueues.keyOfAddresses(
        Fields.get(socket, api.is12 ? "getLocalSocketAddress" : "getLocalAddress"),
        Fields.get(socket, api.is12 ? "getRemoteSocketAddress" : "getRemoteAddress"));
  }

  /** Gives the outcome of the whole call to the application's listeners. */
  private void finish(Listeners own, @Nullable Reply reply, @Nullable Throwable thrown) {
    Api.set(request, "responseListeners", own.all());
    content.release();
    Attempt last = reply != null ? reply.attempt : latest;
    Throwable failure =
        thrown instanceof CancellationException && abortCause != null ? abortCause : thrown;
    if (latest == null) {
      content.fail(
          failure != null ? failure : new IOException("resilience: the request was not sent"));
    }
    Object result = last == null || last.ended.isCancelled() ? null : last.ended.getNow(null);
    boolean isClients =
        result != null && failure != null && failure.equals(Api.call(result, "getFailure"));
    if (last != null && last.passesOn() && (reply != null || isClients)) {
      last.ended.thenAccept(whole -> end(own, whole));
      return;
    }
    Reply held = isClients && last != null ? last.held : reply;
    if (held != null && held.body != null) {
      replayedBody = held.body;
      own.replay(held.response, held.body, replayed);
      if (isClients) {
        end(own, Objects.requireNonNull(result));
      } else {
        replayed.whenComplete(
            (whole, stopped) ->
                end(own, api.make("Result", request, null, held.response, stopped)));
      }
    } else if (isClients) {
      end(own, Objects.requireNonNull(result));
    } else {
      Object response =
          last != null && last.passesOn() ? last.response() : api.newResponse(request);
      end(own, api.make("Result", request, failure, response, failure));
    }
  }

  private static void end(Listeners own, Object result) {
    Object response = Api.get(result, "getResponse");
    Object failure = Api.call(result, "getResponseFailure");
    if (failure == null) {
      own.tell("notifySuccess", response);
    } else {
      own.tell("notifyFailure", response, failure);
    }
    own.tell("notifyComplete", result);
  }

  /** The request as a call whose attempts are sends. */
  final class Call extends HttpCall<Reply> implements StartsAttempts {
    Call() {
      super(JettyRequest.this);
    }

    @Override
    public void follow(CompletableFuture<@Nullable Object> call) {
      Listeners own = Listeners.of(api, request, lastListener);
      listeners = own;
      asked = Api.headers(request);
      hadOwnListeners = Settings.hasListeners(request);
      outcome = call;
      Api.call(request, "attribute", ATTRIBUTE, JettyRequest.this);
      listenToRequest();
      call.whenComplete(
          (reply, thrown) ->
              site.rulebook
                  .environment
                  .contained(
                      () ->
                          finish(own, (Reply) reply, thrown == null ? null : Causes.unwrap(thrown)))
                  .run());
    }

    @Override
    public CompletableFuture<?> attempt(long deadline) {
      CallView call = view;
      boolean mayReplace = call != null && call.mayReplaceFailure();
      Attempt previous = latest;
      Attempt next =
          new Attempt(
              JettyRequest.this,
              request,
              Objects.requireNonNull(listeners),
              call,
              status ->
                  mayReplace
                      && Statuses.judge(Objects.requireNonNull(call).rule(), status, () -> false)
                          == Verdict.FAILURE);
      connected = false;
      latest = next;
      if (previous == null) {
        launch(next, false);
      } else {
        // The attempts share the request's conversation, so the client has to be done with the
        // last.
        previous.ended.whenComplete((result, thrown) -> launch(next, true));
      }
      next.outcome.whenComplete(
          (reply, thrown) -> {
            if (mayReplace && !next.passesOn()) {
              watchDeadline();
            }
          });
      return next.outcome;
    }

    @Override
    protected boolean isFailure(Rule rule, Throwable thrown) {
      return super.isFailure(rule, thrown)
          || thrown instanceof TimeoutException
          || thrown instanceof RejectedExecutionException
          || thrown instanceof UnresolvedAddressException;
    }
  }
}
