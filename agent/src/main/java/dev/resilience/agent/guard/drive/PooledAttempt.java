package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Expiry;
import dev.resilience.agent.guard.call.Operations;
import dev.resilience.agent.runtime.CallerContext;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.PatientCaller;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One attempt on a thread-pool bulkhead, which its caller can walk away from. */
final class PooledAttempt implements Runnable {
  /** Lets work that could be stopped end first, so that it can be retried. */
  private static final long STOP_NANOS = 50_000_000;

  /** How often the caller looks whether the work waits for one of the caller's own locks. */
  private static final long LOCK_CHECK_NANOS = 250_000_000;

  /** Describes the call to inner ones. The caller's own is reused once it has walked away. */
  private final Call copy;

  private final AttemptRecord record;

  /** The caller blocks meanwhile, so its patience holds on the pool's thread. */
  private final @Nullable PatientCaller patient = PatientCaller.current();

  /** The work's outcome; cancelled when the caller has walked away. */
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  private volatile @Nullable Thread worker;
  private boolean deadlocked;

  private PooledAttempt(Call call, AttemptRecord record) {
    this.copy = call.snapshot();
    this.record = record;
  }

  /** Blocks until the attempt ends or its deadline passes. Null if the caller is interrupted. */
  static @Nullable Outcome run(Call call, AttemptRecord record) {
    Environment environment = call.guard().environment;
    PooledAttempt attempt = new PooledAttempt(call, record);
    Runnable task = new CallerContext(call.operation().woven.type()).around(attempt);
    Objects.requireNonNull(call.plan().pool).execute(environment.contained(task));
    boolean interrupted = false;
    try {
      if (call.slowAt() < call.deadline() && !attempt.endsBy(call::latestSlowAt)) {
        call.hung();
      }
      attempt.endsBy(() -> Environment.after(STOP_NANOS, call.latestDeadline()));
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (!attempt.outcome.cancel(false)) {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      return attempt.outcome.join();
    }
    Future<?> unused = attempt.ended.thenRun(call.handOverPermit());
    if (attempt.deadlocked && !interrupted) {
      String message = call.guard().says("left the call: it waits for a lock of its caller's");
      return new Outcome(null, call.operation().timeout(message, null), Expiry.IN_TIME, true);
    }
    return interrupted
        ? null
        : new Outcome(
            null, new TimeoutException("the call still runs on its pool"), Expiry.STOPPED, true);
  }

  /** The time is asked for again after each wait, since progress or a pause may have moved it. */
  private boolean endsBy(LongSupplier time) throws InterruptedException {
    Environment environment = copy.guard().environment;
    for (long now = environment.now();
        now < time.getAsLong() && !deadlocked;
        now = environment.now()) {
      try {
        outcome.get(Math.min(LOCK_CHECK_NANOS, time.getAsLong() - now), TimeUnit.NANOSECONDS);
        return true;
      } catch (TimeoutException | ExecutionException notYet) {
        // The loop decides whether the time is really up.
        Thread pooled = worker;
        deadlocked =
            pooled != null && Operations.code(copy.operation()).waitsForCaller(copy, pooled);
      }
    }
    return outcome.isDone();
  }

  @Override
  public void run() {
    worker = Thread.currentThread();
    PatientCaller.replace(patient);
    try {
      if (!outcome.isDone()) {
        Outcome own = DetachedAttempt.run(copy, record);
        if (!outcome.complete(own) && own.result != null) {
          copy.discard(own.result, null);
        }
      }
    } finally {
      PatientCaller.replace(null);
      ended.complete(null);
      outcome.complete(
          Outcome.of(null, new IllegalStateException(copy.guard().says("lost the call"))));
    }
  }
}
