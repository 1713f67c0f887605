package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.InputStream;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The attempts of a unary call. Each is a new call on the channel. */
@SuppressWarnings("FutureReturnValueIgnored")
final class UnaryOperation extends GrpcOperation {
  /** The request, which is whole before the first attempt. */
  final List<Object> messages = new ArrayList<>(1);

  @Nullable Boolean compression;

  private final Metadata headers = new Metadata();
  private final Consumer<RpcOutcome> close;
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicBoolean timing = new AtomicBoolean();
  private volatile @Nullable Status givenUp;
  private volatile boolean isForStaticInitializer;

  UnaryOperation(Rpc rpc, Route route, Metadata headers, Consumer<RpcOutcome> close) {
    super(rpc, route);
    this.headers.merge(headers);
    this.close = close;
  }

  void start() {
    if (givenUp != null) {
      return;
    }
    if (Calls.get().start(route, this, null, new Object[0], null)) {
      watchDeadline();
    } else {
      follow(attempt(Environment.NEVER));
    }
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> call) {
    super.follow(call);
    call.whenComplete(
        (answer, failure) -> {
          Status status = givenUp;
          close.accept(
              status != null
                  ? new RpcOutcome(status)
                  : failure != null
                      ? RpcOutcome.of(failure)
                      : (RpcOutcome) Objects.requireNonNull(answer));
        });
    if (givenUp != null) {
      call.cancel(true);
    }
  }

  /** An attempt in flight has the caller's deadline too. It ends by itself, and so is recorded. */
  void giveUp(Status status) {
    if (status.getCode() == Status.Code.DEADLINE_EXCEEDED && inFlight.get() > 0) {
      return;
    }
    givenUp = status;
    CompletableFuture<?> call = outcome;
    if (call == null || !call.cancel(true)) {
      close.accept(new RpcOutcome(status));
    }
  }

  /** While the call waits for a permit or a retry, gRPC does not keep the caller's deadline. */
  private void watchDeadline() {
    Deadline deadline = rpc.deadline();
    CompletableFuture<?> call = outcome;
    if (deadline == null
        || call == null
        || call.isDone()
        || inFlight.get() > 0
        || timing.getAndSet(true)) {
      return;
    }
    Status status =
        Status.DEADLINE_EXCEEDED.withDescription(
            "deadline passed while the call waited for its next attempt");
    Future<?> timer =
        environment.schedule(
            deadline.timeRemaining(TimeUnit.NANOSECONDS),
            () -> Objects.requireNonNull(route.guard).onWorker(() -> giveUp(status)));
    call.whenComplete((answer, failure) -> timer.cancel(false));
  }

  @Override
  public CompletableFuture<@Nullable Object> attempt(long deadline) {
    CallOptions options = streams.watch(rpc.options);
    Deadline own = deadlineToSend(deadline);
    if (own != null) {
      options = options.withDeadline(own);
    }
    Executor executor = options.getExecutor();
    ClientCall<Object, Object> call =
        rpc.newCall(
            executor == null ? options : options.withExecutor(task -> callBack(executor, task)));
    Metadata copy = new Metadata();
    copy.merge(headers);
    UnaryAttempt attempt = new UnaryAttempt(call, own);
    inFlight.incrementAndGet();
    attempt.whenComplete(
        (answer, failure) -> {
          inFlight.decrementAndGet();
          watchDeadline();
        });
    attempt.send(copy, compression, messages);
    return attempt;
  }

  /**
   * Returns the guard's deadline in gRPC's type. It is null if the caller's own comes first, and
   * for a static initializer's call, which must not be stopped.
   */
  private @Nullable Deadline deadlineToSend(long deadline) {
    if (deadline == Environment.NEVER) {
      return null;
    }
    if (isForStaticInitializer || StaticInitializers.areRunningHere()) {
      isForStaticInitializer = true; // A later attempt runs on another thread.
      return null;
    }
    Deadline callers = rpc.deadline();
    long left = deadline - environment.now();
    return callers != null && callers.timeRemaining(TimeUnit.NANOSECONDS) <= left
        ? null
        : Deadline.after(left, TimeUnit.NANOSECONDS);
  }

  /** A blocking stub's executor stops with its call, and an attempt that lost may end later. */
  private void callBack(Executor callers, Runnable task) {
    CompletableFuture<?> call = outcome;
    try {
      (call != null && call.isDone() ? rpc.channelExecutor : callers).execute(task);
    } catch (RejectedExecutionException stopped) {
      rpc.channelExecutor.execute(task);
    }
  }

  /** A marshaller uses up a message that is a stream or a buffer. */
  @Override
  boolean isReplayable() {
    return messages.stream()
        .noneMatch(message -> message instanceof InputStream || message instanceof Buffer);
  }
}
