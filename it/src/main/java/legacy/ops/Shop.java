package legacy.ops;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Methods for rules to name. */
public final class Shop {
  private static final AtomicInteger HELD = new AtomicInteger();
  private static final CountDownLatch RELEASE = new CountDownLatch(1);

  private Shop() {}

  public static String price() {
    return "real";
  }

  @SuppressWarnings("DoNotCallSuggester")
  public static String broken() throws IOException {
    throw new IOException("broken");
  }

  /** Waits, if asked to, until {@link #release}. */
  public static String hold(boolean wait) throws InterruptedException {
    if (wait) {
      HELD.incrementAndGet();
      RELEASE.await();
    }
    return "done";
  }

  /** Asks for the price in a periodic task, once released. Returns why that task has ended. */
  public static String pollPrice() throws InterruptedException {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    Runnable task =
        () -> {
          try {
            hold(true);
          } catch (InterruptedException e) {
            throw new IllegalStateException(e);
          }
          price();
        };
    try {
      return String.valueOf(timer.scheduleAtFixedRate(task, 0, 1, TimeUnit.SECONDS).get());
    } catch (ExecutionException ended) {
      return ended.toString();
    } finally {
      timer.shutdown();
    }
  }

  public static int held() {
    return HELD.get();
  }

  public static void release() {
    RELEASE.countDown();
  }
}
