package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.PushedResponse;
import dev.resilience.agent.protocols.http.TypedRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One send of a request, with its redirects. */
final class Attempt {
  /** The client cannot change its listeners in the middle of a body, so this limit is generous. */
  private static final int MAX_HELD_BYTES = 16 << 20;

  /** Gives a {@link Reply}. Cancelling it aborts the send. */
  final CompletableFuture<Reply> outcome = new CompletableFuture<>();

  /** Gives the client's {@code Result}, after which the client tells nothing more of this send. */
  final CompletableFuture<Object> ended = new CompletableFuture<>();

  /** The agent aborts the send with this. */
  final Throwable stop = new Stopped();

  final PushedResponse<Reply> response;

  /**
   * The response, once it has begun. One that is held back has its body once the send has ended.
   */
  volatile @Nullable Reply reply;

  private final JettyCall call;
  private final Object sent;
  private final Listeners listeners;

  private volatile boolean readsAll;

  Attempt(JettyCall call, Object sent, PushedResponse<Reply> response) {
    this.call = call;
    this.sent = sent;
    this.response = response;
    listeners = call.completion().listeners;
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
    Reply head = new Reply(begun, null, this);
    reply = head;
    if (outcome.isDone()) {
      abort(stop); // The stop came between two exchanges of a redirect.
      return;
    }
    if (wasReadWhole(begun) || !Api.headers(begun).isEmpty()) {
      return;
    }
    Object conversation = Api.get(sent, "getConversation");
    Object current = Api.get(conversation, "getResponseListeners");
    // The headers have yet to come, so an alternate's response cannot be marked in time.
    if (response.isFromAlternate() || response.mayBeReplaced(head)) {
      response.holdBack(MAX_HELD_BYTES);
      Api.set(conversation, "listeners", listeners.withReader(current, reader()));
    } else {
      response.passOn();
      Api.set(conversation, "listeners", listeners.withThese(current, this));
      listeners.tell("notifyBegin", begun);
    }
  }

  /** The client reads some responses by itself, such as a 401, and then repeats their events. */
  private boolean wasReadWhole(Object answer) {
    return listeners.api.type("ContentResponse").isInstance(answer);
  }

  private void headersCame(Object answer) {
    if (response.isOnlyObserved() || wasReadWhole(answer)) {
      return;
    }
    Reply head = new Reply(answer, null, this);
    response.watchBody(head, this::abort);
    if (readsAll) {
      response.readerWantsMore(true);
    }
    Object type = Api.call(Api.get(answer, "getHeaders"), "get", "Content-Type");
    if (response.endsAtHead((String) type)) {
      outcome.complete(head);
    }
  }

  /** Returns a listener that takes all of the body as it comes, and keeps it if it is held back. */
  Object reader() {
    readsAll = true;
    return listeners.api.listener(
        (method, arguments) -> {
          ByteBuffer part = (ByteBuffer) arguments[1];
          response.received(part);
          BodyCopy copy = response.held();
          if (copy != null && !copy.tryAdd(BodyWatch.bytesOf(part), 0, part.remaining())) {
            abort(new IOException("resilience: the rest of this response was dropped"));
          }
        },
        "Response$ContentListener");
  }

  private void complete(Object result) {
    Throwable failure = (Throwable) Api.call(result, "getFailure");
    Reply answer = reply;
    boolean passesOn = response.passesOn();
    response.end(failure == null);
    if (answer != null && !passesOn) {
      answer = heldReply(answer.response);
      reply = answer;
    }
    ended.complete(result);
    if (answer != null && (failure == null || (passesOn && call.wasEndedByReader(failure)))) {
      outcome.complete(answer);
    } else {
      outcome.completeExceptionally(failure != null ? failure : new IOException("no response"));
    }
  }

  private Reply heldReply(Object answer) {
    byte[] read = response.takeHeld();
    if (wasReadWhole(answer)) {
      return new Reply(Api.field(answer, "response"), (byte[]) Api.get(answer, "getContent"), this);
    }
    // An alternate's request may have a guard of its own, whose answer from memory no reader sees.
    JettyCall guarded = JettyCall.of(sent);
    byte[] replayed = guarded == null ? null : guarded.completion().replayedBody;
    return new Reply(answer, replayed != null ? replayed : read != null ? read : new byte[0], this);
  }

  /** Returns the client's {@code Result} if the send has ended with this failure, and else null. */
  @Nullable Object resultWith(@Nullable Throwable failure) {
    Object result = failure == null || ended.isCancelled() ? null : ended.getNow(null);
    return result != null && Objects.equals(failure, Api.call(result, "getFailure"))
        ? result
        : null;
  }

  /** Each attempt makes one of these, so it has no stack trace. */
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
