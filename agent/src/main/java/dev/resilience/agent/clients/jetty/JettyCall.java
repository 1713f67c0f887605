package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.PushedResponse;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.weave.Fields;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.UnresolvedAddressException;
import java.util.Map;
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

/** A request as a call. Each of its attempts sends the application's own request object. */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only passes an outcome on.
final class JettyCall extends HttpCall<Reply> implements StartsAttempts {
  /** The request has this object under this name while it is guarded. */
  private static final String ATTRIBUTE = "dev.resilience.request";

  /** The application, or the client's own timeout, has aborted the request with this. */
  volatile @Nullable Throwable abortCause;

  private final JettyRequest typed;
  private final Object request;
  private final Environment environment;
  private final AtomicBoolean timing = new AtomicBoolean();
  private final long beganAt = System.nanoTime();

  // These are set as the call begins. The listener is the one that was given to send.
  private @Nullable Object lastListener;
  private volatile @Nullable Completion completion;
  private volatile @Nullable CompletableFuture<?> outcome;

  private volatile @Nullable Attempt latest;

  /** Whether the latest attempt has been given a connection. */
  private volatile boolean connected;

  JettyCall(JettyRequest typed) {
    super(typed);
    this.typed = typed;
    request = typed.request;
    environment = typed.site.rulebook.environment;
  }

  /** Returns null for a request that is not guarded. */
  static @Nullable JettyCall of(Object request) {
    Object call = ((Map<?, ?>) Api.get(request, "getAttributes")).get(ATTRIBUTE);
    return call instanceof JettyCall ? (JettyCall) call : null;
  }

  /** Has the guards make the attempts, or sends the request as it is if there are none. */
  @Nullable Object start(Route route, @Nullable Object[] arguments) throws Throwable {
    lastListener = arguments[0];
    if (!Calls.get().start(route, this, request, arguments, null)) {
      return woven.invoke(request, arguments);
    }
    watchDeadline();
    return null;
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> call) {
    completion = new Completion(Listeners.of(typed.api, request, lastListener), request);
    typed.noteAsAsked();
    outcome = call;
    Api.call(request, "attribute", ATTRIBUTE, this);
    typed.api.listenTo(request, "Begin", (method, arguments) -> connected = true);
    typed.content.reportTo(typed.upload);
    call.whenComplete(
        (reply, thrown) ->
            environment
                .contained(
                    () -> finish((Reply) reply, thrown == null ? null : Causes.unwrap(thrown)))
                .run());
  }

  Completion completion() {
    return Objects.requireNonNull(completion);
  }

  private void finish(@Nullable Reply reply, @Nullable Throwable thrown) {
    Api.set(request, "responseListeners", completion().listeners.all());
    typed.content.release();
    Throwable failure =
        thrown instanceof CancellationException && abortCause != null ? abortCause : thrown;
    if (latest == null) {
      typed.content.fail(
          failure != null ? failure : new IOException("resilience: the request was not sent"));
    }
    completion().complete(reply != null ? reply.attempt : latest, reply, failure);
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) {
    CallView view = typed.view;
    Attempt previous = latest;
    Attempt next = new Attempt(this, request, PushedResponse.ofAttempt(typed, view));
    connected = false;
    latest = next;
    if (previous == null) {
      launch(next, false);
    } else {
      // The attempts share one conversation, so the client has to be done with the last.
      previous.ended.whenComplete((result, thrown) -> launch(next, true));
    }
    next.outcome.whenComplete(
        (reply, thrown) -> {
          if (view != null && view.mayReplaceFailure() && !next.response.passesOn()) {
            watchDeadline();
          }
        });
    return next.outcome;
  }

  private void launch(Attempt attempt, boolean isRetry) {
    if (attempt.outcome.isDone()) {
      attempt.ended.cancel(false);
      return;
    }
    try {
      if (isRetry) {
        resetRequest();
      }
      Api.set(request, "responseListeners", completion().listeners.none());
      woven.invoke(request, new Object[] {attempt.listener()}); // This skips the agent's advice.
      if (attempt.outcome.isCancelled()) {
        attempt.abort(attempt.stop);
      }
    } catch (Throwable failure) {
      attempt.ended.cancel(false);
      attempt.outcome.completeExceptionally(failure);
    }
  }

  /** Has the request forget its last attempt, but not an abort by the application. */
  @SuppressWarnings("unchecked")
  private void resetRequest() {
    Api.exchanges(request).clear();
    Api.call(Api.get(request, "getConversation"), "clearAttributes");
    typed.content.giveTo(request);
    AtomicReference<@Nullable Throwable> aborted =
        (AtomicReference<@Nullable Throwable>) Api.field(request, "aborted");
    aborted.set(null);
    aborted.compareAndSet(null, abortCause);
  }

  boolean neverLeft() {
    return latest != null && !connected;
  }

  /**
   * Is told of every {@code abort}. The client also calls that for a failed connect, and after an
   * exchange has failed.
   */
  void aborted(Throwable cause) {
    Attempt attempt = latest;
    boolean isInFlight = attempt != null && !attempt.ended.isDone();
    if (cause.equals(Fields.read(Api.exchanges(request).peekLast(), "responseFailure"))
        || (isInFlight && !connected && (cause instanceof IOException || gotNoConnection(cause)))) {
      return;
    }
    CompletableFuture<?> call = outcome;
    if (call != null && call.isDone()) {
      completion().abortReplay(cause);
    }
    if (abortCause == null) {
      abortCause = cause;
      if (call != null && (!isInFlight || Objects.requireNonNull(attempt).outcome.isCancelled())) {
        call.cancel(true);
      }
    }
  }

  /** The client reports a full queue and an unknown host with these. */
  private static boolean gotNoConnection(Throwable cause) {
    return cause instanceof RejectedExecutionException
        || cause instanceof UnresolvedAddressException;
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return super.isFailure(rule, thrown)
        || thrown instanceof TimeoutException
        || gotNoConnection(thrown);
  }

  /** Whether the application has stopped reading a response, which is no fault of the server's. */
  boolean wasEndedByReader(Throwable failure) {
    return failure instanceof AsynchronousCloseException
        || (failure.equals(abortCause) && !(failure instanceof TimeoutException));
  }

  /**
   * The client does not keep the request's timeout while the call waits for a permit or a retry.
   */
  private void watchDeadline() {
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
    Runnable abort =
        () -> Api.call(request, "abort", new TimeoutException("Total timeout elapsed"));
    long left = timeout - (System.nanoTime() - beganAt);
    Future<?> timer = environment.schedule(left, () -> environment.onWorker(abort));
    call.whenComplete((reply, thrown) -> timer.cancel(false));
  }
}
