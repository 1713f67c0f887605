package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * Stands before the caller's subscriber, and reports the body's progress to a {@link BodyWatch}.
 */
class WatchedBody<T> implements BodySubscriber<T>, Flow.Subscription {
  final BodySubscriber<T> caller;
  private final GuardView guard;
  private final BodyWatch watch;
  private volatile Flow.@Nullable Subscription upstream;

  /** Each call of {@code getBody} runs a mapping of the caller's again, so the agent makes none. */
  private volatile @Nullable CompletionStage<T> body;

  WatchedBody(BodySubscriber<T> caller, GuardView guard, BodyWatch watch) {
    this.caller = caller;
    this.guard = guard;
    this.watch = watch;
  }

  @Override
  public CompletionStage<T> getBody() {
    CompletionStage<T> stage = caller.getBody();
    body = stage;
    return stage;
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    upstream = given;
    if (watch.idleNanos != Environment.NEVER) {
      watch.onStall(guard, this::stalled);
    }
    caller.onSubscribe(this);
  }

  @Override
  public void request(long count) {
    watch.asked(count);
    Objects.requireNonNull(upstream).request(count);
  }

  @Override
  public void cancel() {
    watch.endByCancel();
    Objects.requireNonNull(upstream).cancel();
  }

  /**
   * Frees the connection, if the body has begun. The subscriber is told, or it would keep what it
   * has opened, such as a file.
   */
  void stop(Throwable reason) {
    Flow.Subscription begun = upstream;
    if (begun != null && watch.endWith(reason)) {
      watch.whenReaderIsFree(() -> guard.onWorker(() -> caller.onError(reason)));
      begun.cancel();
    }
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    if (watch.arrived()) {
      watch.copy(buffers);
      caller.onNext(buffers);
      watch.passedOn();
    }
  }

  @Override
  public void onError(Throwable failure) {
    if (watch.endWith(failure)) {
      caller.onError(failure);
    }
  }

  @Override
  public void onComplete() {
    if (watch.end(true)) {
      caller.onComplete();
    }
  }

  private void stalled() {
    // While the call still waits for its body, the failure is recorded as that call's outcome.
    CompletionStage<T> stage = body;
    if (stage != null && stage.toCompletableFuture().isDone()) {
      guard.recordStall();
    }
    caller.onError(Bodies.timeout(guard.saysStalled(watch.idleNanos), null));
    cancel();
  }
}
