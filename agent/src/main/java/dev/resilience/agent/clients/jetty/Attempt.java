package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.weave.Fields;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One send of a request, with its redirects. The application's listeners can take only one
 * response, so one that may yet be replaced is held back in memory.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only completes another future.
final class Attempt {
  /** The client cannot change its listeners in the middle of a body, so this limit is generous. */
  private static final int MAX_HELD_BYTES = 16 << 20;

  /** Gives a {@link Reply}. Cancelling it aborts the send. */
  final CompletableFuture<Reply> outcome = new CompletableFuture<>();

  /** Gives the client's {@code Result}, after which the client tells nothing more of this send. */
  final CompletableFuture<Object> ended = new CompletableFuture<>();

  /** The agent aborts the send with this. */
  final Throwable stop = new Stopped();

  volatile @Nullable BodyWatch watch;

  /** The response, if it is held back. */
  volatile @Nullable Reply held;

  private final JettyRequest request;
  private final Object sent;
  private final Listeners listeners;
  private final @Nullable CallView call;
  private final IntPredicate holdsBack;
  private final BodyCopy copy = new BodyCopy(MAX_HELD_BYTES);
  private volatile @Nullable Object response;
  private volatile boolean passesOn;
  private volatile boolean readsAll;

  /** The view of the call is null if no rule acts on this send. */
  Attempt(
      JettyRequest request,
      Object sent,
      Listeners listeners,
      @Nullable CallView call,
      IntPredicate holdsBack) {
    this.request = request;
    this.sent = sent;
    this.listeners = listeners;
    this.call = call;
    this.holdsBack = holdsBack;
    TypedRequest.onCancel(outcome, () -> abort(stop));
  }

  /** Returns the listener to send the request with. */
  Object listener() {
    return listeners.api.listener(
        (method, arguments) -> {
          if (method.equals("onBegin")) {
            begin(arguments[0]);
          } else if (method.equals("onHeaders")) {
            headersCame(arguments[0]);
          } else {
            complete(arguments[0]);
          }
        },
        "Response$BeginListener",
        "Response$HeadersListener",
        "Response$CompleteListener");
  }

  /** Aborts the exchange that is under way. Aborting the request itself would be for good. */
  void abort(Throwable cause) {
    if (ended.isDone()) {
      return;
    }
    Object conversation = Api.get(sent, "getConversation");
    if (listeners.api.is12) {
      Api.call(conversation, "abort", cause, listeners.api.make("Promise$Completable"));
    } else {
      Api.call(conversation, "abort", cause);
    }
  }

  private void begin(Object begun) {
    response = begun;
    if (outcome.isDone()) {
      abort(stop); // The stop came between two exchanges of a redirect.
      return;
    }
    if (listeners.api.type("ContentResponse").isInstance(begun) || !Api.headers(begun).isEmpty()) {
      return; // The client has read it whole, as it does with a 401, and only repeats its events.
    }
    Object conversation = Api.get(sent, "getConversation");
    Object current = Api.get(conversation, "getResponseListeners");
    passesOn = !holdsBack.test((Integer) Api.get(begun, "getStatus"));
    Api.set(
        conversation,
        "listeners",
        passesOn ? listeners.withThese(current, this) : listeners.withReader(current, reader()));
    if (passesOn) {
      request.answerHasBegun = true;
      listeners.tell("notifyBegin", begun);
    }
  }

  private void headersCame(Object answer) {
    if (call == null || listeners.api.type("ContentResponse").isInstance(answer)) {
      return;
    }
    ResponseHead head = JettyRequest.headOf(answer);
    GuardView guard = call.guard();
    long idle = call.idleNanos();
    BodyWatch body = request.bodies.watchPushed(call, head, idle);
    watch = body;
    if (readsAll) {
      body.asked(Long.MAX_VALUE);
    }
    body.onStall(guard, () -> abort(IoFailures.timeout(guard.saysStalled(idle), null)));
    if (passesOn
        && ResponseHead.isEventStream(
            (String) Api.call(Api.get(answer, "getHeaders"), "get", "Content-Type"))) {
      outcome.complete(
          new Reply(answer, null, this)); // The attempt of such a stream ends at its head.
    }
  }

  /** Returns a listener that takes all of the body as it comes, and keeps it if it is held back. */
  Object reader() {
    readsAll = true;
    return listeners.api.listener(
        (method, arguments) -> {
          byte[] part = BodyWatch.bytesOf((ByteBuffer) arguments[1]);
          BodyWatch body = watch;
          if (body != null) {
            body.copy(() -> part);
            body.passedOn();
          }
          if (!passesOn && !copy.tryAdd(part, 0, part.length)) {
            abort(new IOException("resilience: the rest of this response was dropped"));
          }
        },
        "Response$ContentListener");
  }

  private void complete(Object result) {
    Throwable failure = (Throwable) Api.call(result, "getFailure");
    Object answer = response;
    BodyWatch body = watch;
    if (body != null) {
      body.end(failure == null);
    }
    if (answer != null && !passesOn) {
      boolean isWhole = listeners.api.type("ContentResponse").isInstance(answer);
      held =
          new Reply(
              isWhole ? Objects.requireNonNull(Fields.read(answer, "response")) : answer,
              isWhole ? (byte[]) Api.get(answer, "getContent") : heldBody(),
              this);
    }
    copy.release();
    ended.complete(result);
    if (answer != null && (failure == null || (passesOn && request.wasEndedByReader(failure)))) {
      outcome.complete(held != null ? held : new Reply(answer, null, this));
    } else {
      outcome.completeExceptionally(failure != null ? failure : new IOException("no response"));
    }
  }

  /**
   * An alternate's request may have a guard of its own, whose answer from memory no reader sees.
   */
  private byte[] heldBody() {
    Object guarded = ((Map<?, ?>) Api.get(sent, "getAttributes")).get(JettyRequest.ATTRIBUTE);
    byte[] replayed =
        guarded instanceof JettyRequest ? ((JettyRequest) guarded).replayedBody : null;
    return replayed != null ? replayed : copy.toByteArray();
  }

  boolean passesOn() {
    return passesOn;
  }

  /** Returns the response that is being passed on. */
  Object response() {
    return Objects.requireNonNull(response);
  }

  /** It is made for every attempt, so it has no stack trace. */
  private static final class Stopped extends CancellationException {
    private static final long serialVersionUID = 1;

    Stopped() {
      super("resilience: the attempt was given up");
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }
}
