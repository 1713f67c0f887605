package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.OpenStream;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Verdict;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingClientCall;
import io.grpc.ForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A stream, or any call that only shadow rules match. It is let in or turned away at once, and from
 * then on only watched.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class WatchedOperation extends GrpcOperation {
  /** How long the application has to read the rest of a stream before it loses the permit. */
  private static final long READ_NANOS = 1_000_000_000;

  /** Stands for the status of a stream that has lost its permit in that way. */
  private static final Status UNREAD = Status.OK.withDescription("messages are unread");

  private final CompletableFuture<@Nullable Object> attempt = new CompletableFuture<>();
  private final OpenStream stream = new OpenStream();
  private final Context.CancellationListener onCancel =
      context -> end(Contexts.statusFromCancelled(context));
  private final AtomicReference<@Nullable Status> ending = new AtomicReference<>();
  private volatile @Nullable Future<?> readTimer;
  private boolean admitted;

  WatchedOperation(Rpc rpc, Route route) {
    super(rpc, route);
  }

  /** Returns the call that is to be started. */
  ClientCall<Object, Object> admit() {
    if (!Calls.get().start(route, this, null, new Object[0], null)) {
      return rpc.newCall(rpc.options);
    }
    if (!admitted) {
      return new RefusedCall(rpc, Objects.requireNonNull(outcome));
    }
    // A blocking stub calls its listener only while its iterator is used, so that may miss the end.
    ClientCall<Object, Object> own = rpc.newCall(streams.watch(rpc.options));
    rpc.context.addListener(onCancel, Runnable::run);
    return new ForwardingClientCall.SimpleForwardingClientCall<Object, Object>(own) {
      @Override
      public void start(Listener<Object> listener, Metadata headers) {
        boolean started = false;
        try {
          own.start(watching(listener), headers);
          started = true;
        } finally {
          if (!started) {
            end(Status.CANCELLED);
          }
        }
        attempt.whenComplete(
            (result, thrown) -> {
              if (attempt.isCancelled()) {
                own.cancel("resilience: stopped the call: an outer timeout passed", null);
              }
            });
      }

      @Override
      public void cancel(@Nullable String message, @Nullable Throwable cause) {
        end(Status.CANCELLED);
        own.cancel(message, cause);
      }
    };
  }

  private ClientCall.Listener<Object> watching(ClientCall.Listener<Object> listener) {
    return new ForwardingClientCallListener.SimpleForwardingClientCallListener<Object>(listener) {
      @Override
      public void onMessage(Object message) {
        if (!rpc.method.getType().serverSendsOneMessage()) {
          attempt.complete(stream);
        }
        super.onMessage(message);
      }

      @Override
      public void onClose(Status status, Metadata trailers) {
        end(status);
        super.onClose(status, trailers);
      }
    };
  }

  /** An application may drop its iterator with messages unread, and gRPC then reports no end. */
  @Override
  void serverFinished() {
    Runnable giveUp =
        () -> {
          if (ending.compareAndSet(null, UNREAD)) {
            settle(Status.OK);
          }
        };
    readTimer = environment.schedule(READ_NANOS, () -> environment.onWorker(giveUp));
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  void end(Status status) {
    Future<?> timer = readTimer;
    if (timer != null) {
      timer.cancel(false);
    }
    Status earlier = ending.getAndSet(status);
    if (earlier == null) {
      settle(status);
    } else if (earlier == UNREAD && !status.isOk()) {
      route.shadows.forEach(shadow -> recordLate(shadow, status));
      if (route.guard != null) {
        recordLate(route.guard, status);
      }
    }
  }

  private void settle(Status status) {
    rpc.context.removeListener(onCancel);
    RpcOutcome result = new RpcOutcome(status);
    result.settle(attempt);
    stream.end(status.isOk() ? null : result);
  }

  private void recordLate(GuardView guard, Status status) {
    RpcOutcome failure = new RpcOutcome(status);
    if (judge(guard.rule(), null, failure) == Verdict.FAILURE) {
      guard.recordLateFailure(describe(null, failure));
    }
  }

  @Override
  public Admission admission() {
    return rpc.isUnary() ? Admission.ORDINARY : Admission.STREAM;
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) {
    admitted = true;
    return attempt;
  }

  @Override
  public void discard(Object result) {
    stream.end(null);
  }
}
