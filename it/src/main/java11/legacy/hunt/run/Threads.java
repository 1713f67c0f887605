package legacy.hunt.run;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The application's own threads, which all runs share. */
public final class Threads {
  private static final ExecutorService POOL =
      Executors.newCachedThreadPool(task -> create("task", task));

  private Threads() {}

  public static Thread create(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }

  /** Runs the task on another thread. Cancelling the future does not stop it. */
  public static <T> CompletableFuture<T> start(Callable<T> task) {
    CompletableFuture<T> future = new CompletableFuture<>();
    POOL.execute(
        () -> {
          try {
            future.complete(task.call());
          } catch (Exception | Error thrown) {
            future.completeExceptionally(thrown);
          }
        });
    return future;
  }

  /** Waits for the future, and throws its failure as it is. */
  public static <T> T await(Future<T> future) throws Exception {
    try {
      return future.get();
    } catch (ExecutionException failed) {
      throw causeOf(failed);
    }
  }

  /** The cause of a wrapping exception, for the caller to throw. An error is thrown here. */
  public static Exception causeOf(Exception wrapper) {
    if (wrapper.getCause() instanceof Error) {
      throw (Error) wrapper.getCause();
    }
    return wrapper.getCause() instanceof Exception ? (Exception) wrapper.getCause() : wrapper;
  }
}
