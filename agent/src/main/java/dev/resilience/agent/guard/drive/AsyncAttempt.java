package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Causes;
import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Expiry;
import dev.resilience.agent.guard.Operation;
import dev.resilience.agent.guard.deadline.Stop;
import dev.resilience.agent.guard.deadline.Watch;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One attempt of an async call. Its completion and its deadline race; the first settles it. */
final class AsyncAttempt implements Watch.Watched {
  final RetryMark mark = new RetryMark(null);

  private final Call call;
  private final Operation operation;
  private final Environment environment;
  private final BiConsumer<AsyncAttempt, Outcome> settled;
  private final Watch watch = new Watch();
  private final AtomicBoolean over = new AtomicBoolean();

  /** What that future failed with, wrapper and all. */
  volatile @Nullable Throwable failure;

  /** What the body returned. */
  private volatile @Nullable Object returned;

  AsyncAttempt(Call call, BiConsumer<AsyncAttempt, Outcome> settled) {
    this.call = call;
    this.operation = call.operation();
    this.environment = call.guard().environment;
    this.settled = settled;
  }

  /** While the body runs, its frame has the deadline. */
  void start() {
    watch.arm(environment, this, call.slowAt(), Environment.NEVER);
  }

  /** Takes what the body did, and follows it to the eventual outcome. */
  void bodyEnded(Outcome body) {
    watch.disarm();
    Object future = body.result;
    if (future == null || body.thrown != null) {
      settle(body);
      return;
    }
    if (body.expiry == Expiry.STOPPED) {
      operation.cancel(future, true);
      settle(new Outcome(null, new TimeoutException(), Expiry.STOPPED, false));
      return;
    }
    CompletionStage<?> eventual = operation.eventual(future);
    boolean late = body.expiry == Expiry.LATE;
    // A late body may have brought a finished answer, which is given its chance first.
    watch.arm(
        environment,
        this,
        call.slowAt(),
        late ? environment.now() + Stop.RETRY_NANOS : call.deadline());
    returned = future;
    eventual.whenComplete(
        (result, thrown) -> {
          Outcome outcome =
              new Outcome(
                  result, thrown == null ? null : Causes.unwrap(thrown), body.expiry, false);
          failure = thrown;
          if (!settle(outcome) && result != null) {
            operation.discard(result);
          }
        });
  }

  private boolean settle(Outcome outcome) {
    boolean first = over.compareAndSet(false, true);
    if (first) {
      watch.disarm();
      settled.accept(this, outcome);
    }
    return first;
  }

  /** Stops the attempt because its caller cancelled it or it ran out of time. */
  void stop(boolean timedOut, boolean mayInterrupt) {
    Object future = returned;
    if (future != null && over.compareAndSet(false, true)) {
      watch.disarm();
      try {
        operation.cancel(future, mayInterrupt);
      } finally {
        settled.accept(
            this,
            timedOut
                ? new Outcome(null, new TimeoutException(), Expiry.STOPPED, false)
                : Outcome.of(null, new CancellationException()));
      }
    }
  }

  @Override
  public void onSlow() {
    call.hung();
  }

  @Override
  public long onDeadline(long now) {
    if (returned == null) {
      return now + Stop.RETRY_NANOS;
    }
    environment.onWorker(() -> stop(true, true));
    return Environment.NEVER;
  }
}
