package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.runtime.Environment;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one call of a method that returns a future. It knows the latest attempt's own
 * future, so that a caller who waits need not wait for the next round of {@link Polling} too.
 */
@SuppressWarnings({"FutureReturnValueIgnored", "NullAway.Init"})
public final class FutureOutcome {
  /** A caller who waits looks this often for a timeout or for a new attempt. */
  private static final long SLICE_NANOS = 10_000_000;

  private final Environment environment;

  /** Begins a wait on the caller's thread that the rule's timeout stops, and returns its token. */
  private final Supplier<@Nullable ResilienceCall> timedWait;

  private final AtomicInteger waitingCallers = new AtomicInteger();

  /** A caller who waits at once needs a moment to get there, so it is expected until this time. */
  private volatile long callerExpectedUntil = Environment.NEVER;

  /** Is set before the caller has a future through which to reach this object. */
  private volatile CompletableFuture<@Nullable Object> whole;

  private volatile @Nullable Attempt latest;

  /** Whether the caller has run its task, so that the task of each attempt has to be run. */
  private volatile boolean isRun;

  /** Whether the caller has a future whose waits cannot be seen, so that workers have to wait. */
  private volatile boolean isAlwaysAwaited;

  private static final class Attempt {
    final Object future;
    final CompletionStage<?> eventual;
    final AtomicBoolean wasRun = new AtomicBoolean();

    Attempt(Object future, CompletionStage<?> eventual) {
      this.future = future;
      this.eventual = eventual;
    }
  }

  public FutureOutcome(Environment environment, Supplier<@Nullable ResilienceCall> timedWait) {
    this.timedWait = timedWait;
    this.environment = environment;
  }

  /** Follows the future that an attempt has returned. */
  public CompletionStage<?> follow(Object future) {
    Attempt known = latest;
    if (known != null && known.future == future) {
      return known.eventual;
    }
    callerExpectedUntil = environment.now() + SLICE_NANOS;
    Attempt attempt =
        new Attempt(future, Futures.eventual(future, environment, () -> willBeRead(future)));
    latest = attempt;
    if (isRun) {
      environment.tasks.group("tasks of callers").execute(() -> run(attempt));
    }
    if (isAlwaysAwaited) {
      awaitAlways();
    }
    return attempt.eventual;
  }

  private boolean willBeRead(Object future) {
    Attempt attempt = latest;
    return isAlwaysAwaited
        || environment.now() < callerExpectedUntil
        || (waitingCallers.get() > 0 && attempt != null && attempt.future == future);
  }

  /** Makes the caller's future, given the future of the whole call. */
  public Object promise(FutureType type, CompletableFuture<@Nullable Object> call) {
    whole = call;
    Attempt attempt = latest;
    if (attempt != null && hasGiven(attempt, call)) {
      return attempt.future;
    }
    Object promise = type.promise(this);
    if (!(promise instanceof TaskPromise)) {
      awaitAlways();
    }
    return promise;
  }

  /** A future that already holds the call's answer goes to the caller, who may cast it. */
  private static boolean hasGiven(Attempt attempt, CompletableFuture<?> call) {
    if (!call.isDone()
        || call.isCompletedExceptionally()
        || !(attempt.eventual instanceof CompletableFuture)) {
      return false;
    }
    CompletableFuture<?> own = attempt.eventual.toCompletableFuture();
    return own.isDone() && !own.isCompletedExceptionally() && own.join() == call.join();
  }

  CompletableFuture<@Nullable Object> whole() {
    return whole;
  }

  /** Whether the latest attempt's future tells nobody of its end. */
  public boolean isPolled() {
    return polled() != null;
  }

  private @Nullable PolledFuture polled() {
    Attempt attempt = latest;
    return attempt != null && attempt.eventual instanceof PolledFuture
        ? (PolledFuture) attempt.eventual
        : null;
  }

  /** Takes the outcome of the latest attempt if it has one, for a caller who is not waiting. */
  public void check() {
    callerExpectedUntil = Long.MIN_VALUE;
    PolledFuture polled = polled();
    if (polled != null) {
      polled.check();
    }
  }

  /**
   * Returns when the whole call has ended, or the time has passed.
   *
   * @param nanos how long the caller waits, or {@link Environment#NEVER}
   */
  void await(long nanos) throws InterruptedException, TimeoutException {
    waitingCallers.incrementAndGet();
    try {
      long began = System.nanoTime();
      long left = nanos;
      do {
        awaitAttempt(left);
        left = nanos == Environment.NEVER ? nanos : nanos - (System.nanoTime() - began);
      } while (left > 0 && !whole.isDone());
    } finally {
      waitingCallers.decrementAndGet();
    }
  }

  private void awaitAttempt(long nanos) throws InterruptedException, TimeoutException {
    long slice = Math.min(nanos, SLICE_NANOS);
    PolledFuture polled = polled();
    if (polled != null && !polled.check() && !whole.isDone()) {
      if (polled instanceof UnreadFuture && !isAlwaysAwaited) {
        ((UnreadFuture) polled).read(nanos, timedWait.get());
        return;
      }
      if (polled.awaitHere(slice)) {
        return;
      }
      polled.awaitOnWorker();
    }
    try {
      whole.get(slice, TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException | CancellationException seenByTheLoop) {
      // The caller reads the outcome from its own future.
    }
  }

  /** The method's own future, if it has ended the call without being read. */
  @Nullable Future<?> unread() {
    Object value = whole.isDone() && !whole.isCompletedExceptionally() ? whole.join() : null;
    return value instanceof UnreadFuture ? ((UnreadFuture) value).future : null;
  }

  /** Whether the get of the method's own future threw this as it is, without a wrapper. */
  boolean wasThrownByGet(@Nullable Throwable failure) {
    PolledFuture polled = polled();
    return polled instanceof UnreadFuture && ((UnreadFuture) polled).thrownByGet == failure;
  }

  private void awaitAlways() {
    isAlwaysAwaited = true;
    PolledFuture polled = polled();
    if (polled != null) {
      polled.awaitOnWorker();
    }
  }

  /** The method has returned a task that was not begun, and its caller runs it. */
  void run() {
    isRun = true;
    Attempt attempt = latest;
    if (attempt != null) {
      run(attempt);
    }
  }

  private void run(Attempt attempt) {
    if (attempt.wasRun.compareAndSet(false, true)) {
      if (attempt.future instanceof ForkJoinTask) {
        ((ForkJoinTask<?>) attempt.future).quietlyInvoke();
      } else if (attempt.future instanceof Runnable) {
        ((Runnable) attempt.future).run();
      }
      check();
    }
  }
}
