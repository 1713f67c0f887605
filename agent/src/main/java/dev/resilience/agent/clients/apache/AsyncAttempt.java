package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.http.IncomingBodies;
import dev.resilience.agent.protocols.http.PushedResponse;
import dev.resilience.agent.protocols.http.TypedRequest;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One send through an async client of version 4 or 5. A subclass is that version's consumer of the
 * response, and stands before the caller's.
 *
 * @param <H> the version's HttpResponse
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only completes another future.
public abstract class AsyncAttempt<H> {
  public final CompletableFuture<Reply<H>> outcome = new CompletableFuture<>();
  public final PushedResponse<Reply<H>> response;

  /** The client's callback completes this. */
  public final CompletableFuture<@Nullable Object> reported = new CompletableFuture<>();

  /** Gives what the caller's consumer makes. It fails sooner than the report after a stop. */
  private final CompletableFuture<@Nullable Object> made = new CompletableFuture<>();

  private volatile @Nullable H head;

  protected AsyncAttempt(PushedResponse<Reply<H>> response) {
    this.response = response;
    reported.whenComplete(
        (value, thrown) -> {
          if (thrown == null) {
            made.complete(value);
          } else {
            made.completeExceptionally(thrown);
          }
        });
    made.whenComplete((value, thrown) -> finish(thrown));
    TypedRequest.onCancel(outcome, this::stop);
  }

  /** Closes the connection of a send that the client still works on. */
  protected abstract void dropConnection();

  public final void stop() {
    made.cancel(true);
  }

  /** Returns the outcome, whose cancel now reaches the future that the client has returned too. */
  public final CompletableFuture<Reply<H>> cancelling(Future<?> sent) {
    TypedRequest.onCancel(
        outcome,
        () -> {
          stop(); // After the client has reported the cancel, its connection would stay open.
          sent.cancel(true);
        });
    return outcome;
  }

  /** The connection is closed first, so that nothing is sent or read once the attempt has ended. */
  private void finish(@Nullable Throwable thrown) {
    if (!reported.isDone()) {
      dropConnection();
    }
    response.end(false); // A body that is whole has been ended by now.
    H answered = head;
    byte[] held = response.takeHeld();
    if (thrown != null || answered == null) {
      outcome.completeExceptionally(thrown != null ? thrown : new IOException("no response"));
    } else {
      outcome.complete(new Reply<>(answered, made, held));
    }
  }

  /** Returns whether the response goes to the caller's consumer, and is not held back. */
  protected final boolean headCame(H given) throws IOException {
    requireWanted();
    head = given;
    Reply<H> reply = new Reply<>(given, made, null);
    response.watchBody(reply, made::completeExceptionally);
    response.readerWantsMore(true);
    if (response.mayBeReplaced(reply)) {
      response.holdBack(IncomingBodies.MAX_KEPT_BYTES);
      return false;
    }
    passOn();
    return true;
  }

  /** Gives the response to the caller's consumer from now on. Returns what was held back of it. */
  protected final ByteBuffer passOn() throws IOException {
    requireWanted();
    response.passOn();
    requireWanted(); // Either this thread sees a stop, or the stopping thread sees the response.
    byte[] held = response.takeHeld();
    return ByteBuffer.wrap(held != null ? held : new byte[0]);
  }

  /** Ends the attempt if its body is a stream of events, which then outlasts it. */
  protected final void endIfEventStream(H given, @Nullable String contentType) {
    if (response.endsAtHead(contentType) && !outcome.complete(new Reply<>(given, made, null))) {
      stop();
    }
  }

  /** Whether the caller's consumer takes part in this send. */
  protected final boolean reachesConsumer() {
    return response.passesOn() || response.isOnlyObserved();
  }

  protected final void requireWanted() throws IOException {
    if (made.isDone() && !response.isOnlyObserved()) {
      throw new InterruptedIOException("the attempt was given up");
    }
  }

  /** The client's callbacks and consumers cannot be told of an {@link Error}. */
  public static @Nullable Exception asException(@Nullable Throwable thrown) {
    return thrown == null || thrown instanceof Exception
        ? (Exception) thrown
        : new ExecutionException(thrown);
  }
}
