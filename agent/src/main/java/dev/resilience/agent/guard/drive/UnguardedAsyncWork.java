package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.AsyncOperation;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Async work under no rule of its own, to be cancelled if the call that starts it times out. */
final class UnguardedAsyncWork implements StartedWork {
  private final Environment environment;
  private final CompletionStage<?> end;
  private final Runnable cancel;
  private final AtomicBoolean over = new AtomicBoolean();
  private volatile boolean expired;

  UnguardedAsyncWork(Environment environment, CompletionStage<?> end, Runnable cancel) {
    this.environment = environment;
    this.end = end;
    this.cancel = cancel;
  }

  /** Adopts the work that a method has begun, given what the method returned. */
  static void by(Frame outer, AsyncOperation operation, Object returned) {
    outer.adopt(
        new UnguardedAsyncWork(
            outer.environment,
            operation.eventual(returned),
            () -> operation.cancel(returned, true)));
  }

  /** The token of a method that begins such work. */
  static ResilienceCall atExit(Frame outer, AsyncOperation operation) {
    return new ResilienceCall() {
      @Override
      public Object exit(
          @Nullable Object result,
          @Nullable Throwable thrown,
          @Nullable Object @Nullable [] arguments) {
        if (result != null) {
          outer.environment.contained(() -> by(outer, operation, result)).run();
        }
        return KEEP;
      }
    };
  }

  @Override
  public boolean expire(@Nullable Guard timedOut) {
    if (over.compareAndSet(false, true)) {
      expired = true;
      if (timedOut == null) {
        environment.onWorker(cancel);
      } else {
        timedOut.onWorker(cancel); // A cancel runs the application's callbacks.
      }
    }
    return expired;
  }

  @Override
  public void leaveWhenDone(Set<StartedWork> calls) {
    end.whenComplete(
        (result, thrown) -> {
          over.set(true);
          if (!expired) {
            calls.remove(this);
          }
        });
  }
}
