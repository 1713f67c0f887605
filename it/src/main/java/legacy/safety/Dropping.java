package legacy.safety;

import java.io.Closeable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Methods whose results have to be closed, unless they are kept for other callers. */
public final class Dropping {
  private static final Handle KEPT = new Handle("kept");
  private static final CompletableFuture<Handle> KEPT_FUTURE = new CompletableFuture<>();
  private static final Semaphore GO = new Semaphore(0);

  private Dropping() {}

  /** It always says that it has failed. */
  public static class Handle implements Closeable {
    private final String key;

    Handle(String key) {
      this.key = key;
    }

    boolean isClosed() {
      return Tally.of(key) > 0;
    }

    boolean isOk() {
      return false;
    }

    @Override
    public void close() {
      Tally.add(key);
    }
  }

  public static Handle retried() {
    return new Handle("retried");
  }

  public static Handle replaced() {
    return new Handle("replaced");
  }

  public static Handle kept() {
    return KEPT;
  }

  public static Handle stopped() {
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException swallowed) {
      // It goes on to make its result.
    }
    return new Handle("stopped");
  }

  public static Handle pooled() {
    GO.acquireUninterruptibly();
    return new Handle("pooled");
  }

  public static Handle awaitLater() {
    return later().join();
  }

  static CompletableFuture<Handle> later() {
    return CompletableFuture.supplyAsync(
        () -> {
          GO.acquireUninterruptibly();
          return new Handle("awaitLater");
        });
  }

  public static Handle awaitKeptFuture() {
    return keptFuture().join();
  }

  static CompletableFuture<Handle> keptFuture() {
    return KEPT_FUTURE;
  }

  public static void completeKeptFuture() {
    KEPT_FUTURE.complete(new Handle("keptFuture"));
  }

  public static void letOneEnd() {
    GO.release();
  }
}
