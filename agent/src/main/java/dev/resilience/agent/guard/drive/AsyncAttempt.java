package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Expiry;
import dev.resilience.agent.guard.call.Operations;
import dev.resilience.agent.guard.deadline.Stop;
import dev.resilience.agent.guard.deadline.Watch;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Operation;
import dev.resilience.rules.Rule;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt of an async call. Its completion and its deadline race; the first settles it. */
final class AsyncAttempt implements Watch.Watched {
  /** A future that runs on after its timeout keeps its permit for this many timeouts in all. */
  static final int MAX_TIMEOUTS_HELD = 10;

  final AttemptRecord record;

  private final Call call;
  private final Operation operation;
  private final Environment environment;
  private final BiConsumer<AsyncAttempt, Outcome> settled;
  private final Watch watch = new Watch();
  private final AtomicBoolean over = new AtomicBoolean();

  /** The body's future failed with this exception, which may still be in its wrapper. */
  volatile @Nullable Throwable failure;

  /** What the body returned. */
  private volatile @Nullable Object returned;

  /** Whether others were waiting for that future too when the attempt timed out. */
  private volatile boolean awaitedByOthers;

  AsyncAttempt(Call call, AttemptRecord record, BiConsumer<AsyncAttempt, Outcome> settled) {
    this.record = record;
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
      returned = future;
      stop(true, true);
    }
    CompletionStage<?> eventual = Operations.async(operation).eventual(future);
    if (!over.get()) {
      watchFuture(body, future);
    }
    eventual.whenComplete((result, thrown) -> futureEnded(body, future, result, thrown));
  }

  private void watchFuture(Outcome body, Object future) {
    boolean late = body.expiry == Expiry.LATE;
    // A late body may have brought a finished answer, which is given its chance first.
    watch.arm(
        environment,
        this,
        call.slowAt(),
        late ? environment.now() + Stop.RETRY_NANOS : call.deadline());
    returned = future;
  }

  private void futureEnded(
      Outcome body, Object future, @Nullable Object result, @Nullable Throwable thrown) {
    Outcome outcome =
        new Outcome(result, thrown == null ? null : Causes.unwrap(thrown), body.expiry, false);
    failure = thrown;
    if (!settle(outcome) && result != null && !awaitedByOthers) {
      call.discard(result, future);
    }
  }

  private boolean settle(Outcome outcome) {
    boolean first = over.compareAndSet(false, true);
    if (first) {
      watch.disarm();
      call.outcomeComesFrom(returned);
      settled.accept(this, outcome);
    }
    return first;
  }

  /** Applies a caller's own completion to the future that the body returned. */
  @SuppressWarnings("unchecked") // The caller completes it with the type that the method declares.
  void complete(Consumer<CompletableFuture<@Nullable Object>> completion) {
    Object future = returned;
    try {
      if (future instanceof CompletableFuture) {
        completion.accept((CompletableFuture<@Nullable Object>) future);
      }
    } catch (UnsupportedOperationException minimalStage) {
      // Such a stage gives its callers a copy to complete, so it never learns of this.
    }
  }

  /** Stops the attempt because its caller cancelled it or it ran out of time. */
  void stop(boolean timedOut, boolean mayInterrupt) {
    stop(timedOut, timedOut, mayInterrupt);
  }

  /** Gives the attempt up because another has answered first. */
  void lose() {
    stop(false, true, true);
  }

  private void stop(boolean timedOut, boolean byAgent, boolean mayInterrupt) {
    Object future = returned;
    if (future != null && over.compareAndSet(false, true)) {
      watch.disarm();
      try {
        Rule rule = call.plan().rule;
        if (byAgent && !Operations.async(operation).timeoutCancels(rule)) {
          letRunOn(future);
        } else {
          Operations.async(operation)
              .cancel(future, mayInterrupt && (!timedOut || rule.interruptOnTimeout));
        }
      } finally {
        settled.accept(
            this, timedOut ? Outcome.timedOut() : Outcome.of(null, new CancellationException()));
      }
    }
  }

  /** Leaves alone a future that other callers may share. Its work still needs its permit. */
  private void letRunOn(Object future) {
    // One dependent is this attempt's own.
    awaitedByOthers =
        future instanceof CompletableFuture
            && ((CompletableFuture<?>) future).getNumberOfDependents() > 1;
    if (call.bulkhead() == null) {
      return;
    }
    CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    Future<?> unused = done.thenRun(call.handOverPermit());
    long timeout = call.plan().timeoutNanos;
    if (timeout <= Environment.NEVER / MAX_TIMEOUTS_HELD) {
      Future<?> timer =
          environment.schedule((MAX_TIMEOUTS_HELD - 1) * timeout, () -> done.complete(null));
      unused = done.thenRun(() -> timer.cancel(false));
    }
    Operations.async(operation)
        .eventual(future)
        .whenComplete((result, thrown) -> done.complete(null));
  }

  @Override
  public long laterSlowAt() {
    return call.latestSlowAt();
  }

  @Override
  public void onSlow() {
    call.hung();
  }

  @Override
  public long onDeadline(long now) {
    if (now < call.latestDeadline()) {
      return call.latestDeadline();
    }
    if (returned == null || call.isInStaticInitializer()) {
      return now + Stop.RETRY_NANOS;
    }
    call.guard().onWorker(() -> stop(true, true));
    return Environment.NEVER;
  }
}
