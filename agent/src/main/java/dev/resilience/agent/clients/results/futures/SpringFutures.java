package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.runtime.Causes;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The ListenableFuture of Spring 4 to 6. */
@SuppressWarnings("FutureReturnValueIgnored")
final class SpringFutures implements ListenableType {
  private final Class<?> type;

  SpringFutures(Class<?> type) {
    this.type = type;
  }

  @Override
  public void listen(Future<?> future, CompletableFuture<@Nullable Object> outcome)
      throws ReflectiveOperationException {
    Class<?> callback =
        Class.forName(type.getName() + "Callback", false, Privileged.loaderOf(type));
    Object listener =
        ListenableType.implement(
            callback,
            (proxy, method, arguments) ->
                method.getName().equals("onSuccess")
                    ? outcome.complete(arguments[0])
                    : outcome.completeExceptionally((Throwable) arguments[0]));
    type.getMethod("addCallback", callback).invoke(future, listener);
  }

  @Override
  public Object promise(FutureOutcome outcome) {
    TaskPromise task = new TaskPromise(outcome);
    return ListenableType.implement(
        type,
        (proxy, method, arguments) -> {
          switch (method.getName()) {
            case "addCallback":
              return task.ended.thenRun(
                  () ->
                      outcome
                          .whole()
                          .whenComplete(
                              (value, failure) -> tell(method, arguments, value, failure)));
            case "completable":
              return outcome.whole();
            default:
              return ListenableType.callOn(task, method, arguments);
          }
        });
  }

  /** One callback takes both outcomes, or else the second takes failures. */
  private static void tell(
      Method addCallback, Object[] callbacks, @Nullable Object value, @Nullable Throwable failure) {
    int which = failure == null ? 0 : callbacks.length - 1;
    Class<?> callback = addCallback.getParameterTypes()[which];
    try {
      if (failure == null) {
        callback.getMethod("onSuccess", Object.class).invoke(callbacks[which], value);
      } else {
        callback
            .getMethod("onFailure", Throwable.class)
            .invoke(callbacks[which], Causes.unwrap(failure));
      }
    } catch (ReflectiveOperationException thrownByCallback) {
      // Spring ignores that too.
    }
  }
}
