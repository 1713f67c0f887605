package dev.resilience.agent.clients.grpc.typed;

import io.grpc.ClientCall;
import io.grpc.Metadata;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A stream that its guard did not let in. It closes, and drops whatever is sent. */
@SuppressWarnings("FutureReturnValueIgnored")
final class RefusedCall extends ClientCall<Object, Object> {
  private final Rpc rpc;
  private final CompletableFuture<?> outcome;

  RefusedCall(Rpc rpc, CompletableFuture<?> outcome) {
    this.rpc = rpc;
    this.outcome = outcome;
  }

  @Override
  public void start(Listener<Object> listener, Metadata headers) {
    outcome.whenComplete(
        (none, failure) -> {
          RpcOutcome ending = RpcOutcome.of(failure);
          rpc.callBack(() -> listener.onClose(ending.status, ending.trailers));
        });
  }

  @Override
  public boolean isReady() {
    return false;
  }

  @Override
  public void request(int messages) {}

  @Override
  public void cancel(@Nullable String message, @Nullable Throwable cause) {}

  @Override
  public void halfClose() {}

  @Override
  public void sendMessage(Object message) {}
}
