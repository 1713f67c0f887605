package legacy.limits;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Async methods whose fallbacks, retries or callbacks hang and ignore interrupts. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Hanging {
  private static final int CALLS = 100;
  private static final Semaphore NEVER_RELEASED = new Semaphore(0);
  private static final AtomicInteger STUCK = new AtomicInteger();

  private Hanging() {}

  public static CompletableFuture<String> withFallback() {
    return failed();
  }

  public static CompletableFuture<String> withRetry(Thread caller) {
    return Thread.currentThread() == caller ? failed() : hang();
  }

  public static CompletableFuture<String> withCallback() {
    return new CompletableFuture<>();
  }

  public static CompletableFuture<String> other() {
    return new CompletableFuture<>();
  }

  public static CompletableFuture<String> hang() {
    STUCK.incrementAndGet();
    NEVER_RELEASED.acquireUninterruptibly();
    return failed();
  }

  private static CompletableFuture<String> failed() {
    CompletableFuture<String> future = new CompletableFuture<>();
    future.completeExceptionally(new IllegalStateException("down"));
    return future;
  }

  public static void startCalls(String hangIn) {
    STUCK.set(0);
    Thread caller = Thread.currentThread();
    for (int i = 0; i < CALLS; i++) {
      if (hangIn.equals("fallback")) {
        withFallback();
      } else if (hangIn.equals("retry")) {
        withRetry(caller);
      } else {
        withCallback()
            .whenComplete(
                (result, thrown) -> {
                  if (Thread.currentThread() != caller) {
                    hang();
                  }
                });
      }
    }
  }

  public static int stuck() {
    return STUCK.get();
  }

  /** Returns the message that the call of another rule fails with. */
  public static String awaitOther() throws Exception {
    try {
      return other().get(20, TimeUnit.SECONDS);
    } catch (ExecutionException failed) {
      return String.valueOf(failed.getCause());
    }
  }
}
