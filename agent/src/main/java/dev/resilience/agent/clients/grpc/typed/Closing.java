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
final class Closing extends Exception {
  private static final long serialVersionUID = 1;

  final transient Status status;
  final transient Metadata trailers;

  /** What came before. */
  transient @Nullable Metadata headers;

  transient List<Object> messages = Collections.emptyList();

  transient Attributes attributes = Attributes.EMPTY;

  Closing(Status status, Metadata trailers) {
    super(null, status.getCause(), false, false);
    this.status = status;
    this.trailers = trailers;
  }

  Closing(Status status) {
    this(status, new Metadata());
  }

  /** Spells a call's failure as a status. The cause stays, so that outer guards know their kind. */
  static Closing of(Throwable failure) {
    if (failure instanceof Closing) {
      return (Closing) failure;
    }
    if (failure instanceof TimedOut || failure instanceof IOException) {
      Status status = failure instanceof TimedOut ? Status.DEADLINE_EXCEEDED : Status.UNAVAILABLE;
      return new Closing(status.withDescription(failure.getMessage()).withCause(failure));
    }
    return new Closing(Status.fromThrowable(failure));
  }

  /** Ends the future of an attempt. False if it had ended. */
  boolean settle(CompletableFuture<@Nullable Object> attempt) {
    return status.isOk() ? attempt.complete(this) : attempt.completeExceptionally(this);
  }
}
