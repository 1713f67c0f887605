package dev.resilience.agent.clients.grpc.typed;

import io.grpc.ClientCall;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One attempt of a unary call. As a future it gives a {@link Closing}, or fails with one. */
@SuppressWarnings("FutureReturnValueIgnored")
final class UnaryAttempt extends CompletableFuture<@Nullable Object> {
  /** As the stubs do, so that they can tell of a server that sends more than one. */
  private static final int REQUESTED = 2;

  private final ClientCall<Object, Object> call;
  private final @Nullable Deadline timeout;
  private final Runnable ended;

  /**
   * Makes an attempt.
   *
   * @param timeout the guard's deadline, if the call has that and not its caller's
   * @param ended is run once the guard has taken the outcome
   */
  UnaryAttempt(ClientCall<Object, Object> call, @Nullable Deadline timeout, Runnable ended) {
    this.call = call;
    this.timeout = timeout;
    this.ended = ended;
  }

  void send(
      Metadata headers,
      @Nullable Boolean compression,
      List<Object> messages,
      AtomicInteger inFlight) {
    inFlight.incrementAndGet();
    whenComplete(
        (answer, failure) -> {
          inFlight.decrementAndGet();
          ended.run();
        });
    try {
      call.start(new Answer(), headers);
      call.request(REQUESTED);
      if (compression != null) {
        call.setMessageCompression(compression);
      }
      messages.forEach(call::sendMessage);
      call.halfClose();
    } catch (RuntimeException | Error e) {
      completeExceptionally(e);
      call.cancel(null, e);
    }
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    boolean cancelled = super.cancel(mayInterrupt);
    call.cancel("resilience: the attempt is no longer needed", null);
    return cancelled;
  }

  private final class Answer extends ClientCall.Listener<Object> {
    private final List<Object> messages = new ArrayList<>(1);
    private @Nullable Metadata headers;

    @Override
    public void onHeaders(Metadata given) {
      headers = given;
    }

    @Override
    public void onMessage(Object message) {
      messages.add(message);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (!status.isOk() && timeout != null && timeout.isExpired()) {
        return; // The guard is about to stop it, and so takes it for its own timeout.
      }
      Closing closing = new Closing(status, trailers);
      closing.headers = headers;
      closing.messages = messages;
      closing.attributes = call.getAttributes();
      closing.settle(UnaryAttempt.this);
    }
  }
}
