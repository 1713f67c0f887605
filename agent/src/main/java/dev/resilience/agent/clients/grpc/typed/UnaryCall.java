package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.spi.Route;
import io.grpc.Attributes;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * A unary call as the application sees it. It keeps the request until that is whole, has the guard
 * make its attempts, and gives the listener the one answer that stands.
 */
final class UnaryCall extends ClientCall<Object, Object> {
  private final Rpc rpc;
  private final Listener<Object> listener;
  private final UnaryOperation operation;
  private final Context.CancellationListener onCancel;

  /** The monitor guards this field and the next two. */
  private @Nullable RpcOutcome outcome;

  private boolean requested;
  private boolean delivered;

  /** Only the caller's thread uses this. */
  private boolean halfClosed;

  UnaryCall(Rpc rpc, Route route, Listener<Object> listener, Metadata headers) {
    this.rpc = rpc;
    this.listener = listener;
    operation = new UnaryOperation(rpc, route, headers, this::close);
    onCancel = context -> operation.giveUp(Contexts.statusFromCancelled(context));
    rpc.context.addListener(onCancel, Runnable::run);
  }

  @Override
  public void start(Listener<Object> second, Metadata headers) {
    throw new IllegalStateException("Already started");
  }

  @Override
  public void request(int messages) {
    synchronized (this) {
      requested |= messages > 0;
    }
    deliver();
  }

  @Override
  public void setMessageCompression(boolean enabled) {
    operation.compression = enabled;
  }

  @Override
  public void sendMessage(Object message) {
    checkOpen();
    operation.messages.add(message);
  }

  @Override
  public void halfClose() {
    checkOpen();
    halfClosed = true;
    operation.start();
  }

  private void checkOpen() {
    if (halfClosed) {
      throw new IllegalStateException("call was half-closed");
    }
  }

  @Override
  public void cancel(@Nullable String message, @Nullable Throwable cause) {
    operation.giveUp(
        Status.CANCELLED
            .withDescription(message != null ? message : "Call cancelled without message")
            .withCause(cause));
  }

  @Override
  public synchronized Attributes getAttributes() {
    return outcome == null ? Attributes.EMPTY : outcome.attributes;
  }

  /** The first ending stands, but for an answer that is cancelled before it has been asked for. */
  private void close(RpcOutcome ending) {
    synchronized (this) {
      if (outcome == null || (!delivered && ending.messages.isEmpty())) {
        outcome = ending;
      }
    }
    deliver();
  }

  private void deliver() {
    RpcOutcome ending;
    synchronized (this) {
      ending = outcome;
      if (ending == null || delivered || (!requested && !ending.messages.isEmpty())) {
        return;
      }
      delivered = true;
    }
    rpc.context.removeListener(onCancel);
    rpc.callBack(() -> tell(ending));
  }

  private void tell(RpcOutcome ending) {
    try {
      if (ending.headers != null) {
        listener.onHeaders(ending.headers);
      }
      ending.messages.forEach(listener::onMessage);
    } catch (RuntimeException | Error thrownByListener) {
      listener.onClose(
          Status.CANCELLED.withCause(thrownByListener).withDescription("Failed to read message."),
          new Metadata());
      return;
    }
    listener.onClose(ending.status, ending.trailers);
  }
}
