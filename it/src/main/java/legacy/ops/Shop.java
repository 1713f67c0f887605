package legacy.ops;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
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

  public static int held() {
    return HELD.get();
  }

  public static void release() {
    RELEASE.countDown();
  }
}
