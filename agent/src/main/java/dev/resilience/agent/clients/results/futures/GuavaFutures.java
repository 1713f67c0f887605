package dev.resilience.agent.clients.results.futures;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Guava's ListenableFuture, which adds one method to the JDK's Future. */
@SuppressWarnings("FutureReturnValueIgnored")
final class GuavaFutures implements ListenableType {
  private final Class<?> type;

  GuavaFutures(Class<?> type) {
    this.type = type;
  }

  @Override
  public void listen(Future<?> future, CompletableFuture<@Nullable Object> outcome)
      throws ReflectiveOperationException {
    Runnable listener = () -> Futures.copy(future, outcome);
    Executor direct = Runnable::run;
    type.getMethod("addListener", Runnable.class, Executor.class).invoke(future, listener, direct);
  }

  @Override
  public Object promise(FutureOutcome outcome) {
    TaskPromise task = new TaskPromise(outcome);
    return ListenableType.implement(
        type,
        (proxy, method, arguments) -> {
          if (method.getName().equals("addListener")) {
            // An executor may look at the listener's class, so it gets that very object.
            task.ended.thenRun(() -> ((Executor) arguments[1]).execute((Runnable) arguments[0]));
            return null;
          }
          return ListenableType.callOn(task, method, arguments);
        });
  }
}
