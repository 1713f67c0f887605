package dev.resilience.agent.clients.grpc.typed;

import io.grpc.ClientCall;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One attempt of a unary call. As a future it gives an {@link RpcOutcome}, or fails with one. */
final class UnaryAttempt extends CompletableFuture<@Nullable Object> {
  /** The stubs ask for two messages too, to notice a server that sends more than one. */
  private static final int REQUESTED = 2;

  private final ClientCall<Object, Object> call;
  private final @Nullable Deadline timeout;

  /** The timeout is the guard's deadline, if the call has that and not its caller's. */
  UnaryAttempt(ClientCall<Object, Object> call, @Nullable Deadline timeout) {
    this.call = call;
    this.timeout = timeout;
  }

  void send(Metadata headers, @Nullable Boolean compression, List<Object> messages) {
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
      RpcOutcome ending = new RpcOutcome(status, trailers);
      ending.headers = headers;
      ending.messages = messages;
      ending.attributes = call.getAttributes();
      ending.settle(UnaryAttempt.this);
    }
  }
}
