package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Operation;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** An async call under no rule of its own, to be cancelled if the call that starts it times out. */
final class Adopted extends ResilienceCall implements Started {
  private final Frame outer;
  private final Operation operation;
  private final Environment environment;
  private final AtomicBoolean over = new AtomicBoolean();
  private volatile boolean expired;
  private volatile @Nullable Object returned;

  Adopted(Frame outer, Operation operation) {
    this.outer = outer;
    this.operation = operation;
    this.environment = outer.environment;
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    if (result != null) {
      returned = result;
      environment.contained(() -> outer.adopt(this)).run();
    }
    return KEEP;
  }

  @Override
  public boolean expire(@Nullable Guard timedOut) {
    if (over.compareAndSet(false, true)) {
      expired = true;
      Runnable cancel = () -> operation.cancel(Objects.requireNonNull(returned), true);
      if (timedOut == null) {
        environment.onWorker(cancel);
      } else {
        environment.onWorker(timedOut, cancel); // A cancel runs the application's callbacks.
      }
    }
    return expired;
  }

  @Override
  public void leaveWhenDone(Set<Started> calls) {
    operation
        .eventual(Objects.requireNonNull(returned))
        .whenComplete(
            (result, thrown) -> {
              over.set(true);
              if (!expired) {
                calls.remove(this);
              }
            });
  }
}
