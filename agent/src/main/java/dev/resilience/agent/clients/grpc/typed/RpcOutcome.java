package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.spi.TimedOut;
import io.grpc.Attributes;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** How a call ended. It is an exception so that the guard can take any code but OK for one. */
final class RpcOutcome extends Exception {
  private static final long serialVersionUID = 1;

  final transient Status status;
  final transient Metadata trailers;

  /** The server sent these headers and the messages before it ended the call. */
  transient @Nullable Metadata headers;

  transient List<Object> messages = Collections.emptyList();

  transient Attributes attributes = Attributes.EMPTY;

  RpcOutcome(Status status, Metadata trailers) {
    super(null, status.getCause(), false, false);
    this.status = status;
    this.trailers = trailers;
  }

  RpcOutcome(Status status) {
    this(status, new Metadata());
  }

  /** Turns a failure into a status. It stays the cause, so that outer guards recognise it. */
  static RpcOutcome of(Throwable failure) {
    if (failure instanceof RpcOutcome) {
      return (RpcOutcome) failure;
    }
    if (failure instanceof TimedOut || failure instanceof IOException) {
      Status status = failure instanceof TimedOut ? Status.DEADLINE_EXCEEDED : Status.UNAVAILABLE;
      return new RpcOutcome(status.withDescription(failure.getMessage()).withCause(failure));
    }
    return new RpcOutcome(Status.fromThrowable(failure));
  }

  /** Ends the future of an attempt, and returns false if it had ended. */
  boolean settle(CompletableFuture<@Nullable Object> attempt) {
    return status.isOk() ? attempt.complete(this) : attempt.completeExceptionally(this);
  }
}
