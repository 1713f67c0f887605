package legacy.results;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.springframework.util.concurrent.ListenableFutureTask;

/** Returns each type of future. */
@SuppressWarnings("FutureReturnValueIgnored")
final class Futures {
  private static final ExecutorService POOL = Executors.newCachedThreadPool();
  private static final ForkJoinPool FORKS = new ForkJoinPool(8);

  private Futures() {}

  /** A class of futures that the agent cannot make. */
  static final class Receipt extends FutureTask<String> {
    Receipt(String script) {
      super(() -> Script.run(script));
    }
  }

  /** Another, which calls back. */
  static final class Pending extends CompletableFuture<String> {}

  static Pending ownStage(String script) {
    Pending pending = new Pending();
    POOL.execute(
        () -> {
          try {
            pending.complete(Script.run(script));
          } catch (IOException | InterruptedException e) {
            pending.completeExceptionally(e);
          }
        });
    return pending;
  }

  static Future<String> plain(String script) {
    return POOL.submit(() -> Script.run(script));
  }

  static FutureTask<String> task(String script) {
    return started(new Receipt(script));
  }

  /** Its caller runs it. */
  static FutureTask<String> unstarted(String script) {
    return new FutureTask<>(() -> Script.run(script));
  }

  static ForkJoinTask<String> forkJoin(String script) {
    return FORKS.submit(() -> Script.run(script));
  }

  static ListenableFuture<String> guava(String script) {
    return MoreExecutors.listeningDecorator(POOL).submit(() -> Script.run(script));
  }

  static org.springframework.util.concurrent.ListenableFuture<String> spring(String script) {
    return started(new ListenableFutureTask<>(() -> Script.run(script)));
  }

  /** It does its work only when someone waits for it. */
  static Future<String> lazy(String script) {
    return new FutureTask<String>(() -> Script.run(script)) {
      @Override
      public String get() throws InterruptedException, ExecutionException {
        run();
        return super.get();
      }
    };
  }

  static Future<String> latched(String script) {
    Replies.Latched reply = new Replies.Latched();
    POOL.execute(() -> reply.run(script));
    return reply;
  }

  static Receipt own(String script) {
    return started(new Receipt(script));
  }

  private static <T extends Runnable> T started(T task) {
    POOL.execute(task);
    return task;
  }

  /** Waits for a future in the way that is particular to its type. */
  static Object await(String method, Object future)
      throws InterruptedException, ExecutionException {
    switch (method) {
      case "unstarted":
        return started((FutureTask<?>) future).get();
      case "forkJoin":
        return ((ForkJoinTask<?>) future).join();
      case "guava":
        return com.google.common.util.concurrent.Futures.transform(
                (ListenableFuture<?>) future, String::valueOf, MoreExecutors.directExecutor())
            .get();
      case "spring":
        CompletableFuture<Object> told = new CompletableFuture<>();
        ((org.springframework.util.concurrent.ListenableFuture<?>) future)
            .addCallback(told::complete, told::completeExceptionally);
        return told.get();
      default:
        return ((Future<?>) future).get();
    }
  }
}
