package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.ClientStreamTracer;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Watches the streams that gRPC opens for one call, those of its own retries too. */
final class TransportStreams extends ClientStreamTracer.Factory {
  private static final CallOptions.Key<TransportStreams> OF_CALL =
      CallOptions.Key.create("resilience streams");

  /** How many of the rule's attempts are left after the running one. */
  volatile int spareAttempts = Integer.MAX_VALUE;

  private final GrpcOperation operation;
  private final AtomicInteger resends = new AtomicInteger();
  private volatile boolean attempted;
  private volatile boolean left;

  /** How many streams have left without the server's trailers having come back. */
  private final AtomicInteger unanswered = new AtomicInteger();

  TransportStreams(GrpcOperation operation) {
    this.operation = operation;
  }

  /** Returns the options of one attempt. */
  CallOptions watch(CallOptions options) {
    attempted = true;
    return options.withOption(OF_CALL, this).withStreamTracerFactory(this);
  }

  @Override
  public ClientStreamTracer newClientStreamTracer(
      ClientStreamTracer.StreamInfo info, Metadata headers) {
    if (info.getPreviousAttempts() > 0 && !info.isTransparentRetry()) {
      resends.incrementAndGet();
    }
    return new Tracer();
  }

  /**
   * Returns the token that turns down a retry from a service config, if no attempt is left for it.
   */
  static @Nullable ResilienceCall limitRetry(Object listener) {
    CallOptions options = (CallOptions) Fields.follow(listener, "this$0", "val$callOptions");
    TransportStreams streams = options == null ? null : options.getOption(OF_CALL);
    if (streams == null || streams.resends.get() < streams.spareAttempts) {
      return null;
    }
    return new Returning(
        plan -> {
          PrivateField<Object> retries = Fields.find(plan, "shouldRetry");
          if (retries != null) {
            retries.set(plan, false);
          }
          return plan;
        });
  }

  /** Whether no attempt was ever given a connection. No status shows that. */
  boolean neverLeft() {
    return attempted && !left;
  }

  /** Whether the other side has ended every stream, so that none was reset or timed out here. */
  boolean allWereAnswered() {
    return unanswered.get() == 0;
  }

  int takeResends() {
    return resends.getAndSet(0);
  }

  private final class Tracer extends ClientStreamTracer {
    private volatile boolean answered;

    @Override
    public void streamCreated(Attributes transport, Metadata headers) {
      left = true;
    }

    @Override
    public void outboundHeaders() {
      left = true;
      unanswered.incrementAndGet();
    }

    @Override
    public void inboundTrailers(Metadata trailers) {
      unanswered.decrementAndGet();
      if (answered) {
        operation.serverFinished();
      }
    }

    @Override
    public void inboundHeaders() {
      answered = true;
    }

    @Override
    public void streamClosed(Status status) {
      if (answered || status.isOk() || status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
        operation.end(status);
      }
    }
  }
}
