package legacy.safety;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Threads that run out of stack at every point of a guarded call. */
public final class Overflowing {
  private Overflowing() {}

  public static int leaf() {
    return 1;
  }

  /** Each thread then dies, or waits for ever as an idle one in a pool does. */
  public static void overflow(int threads, boolean dies) throws InterruptedException {
    for (int i = 0; i < threads; i++) {
      CountDownLatch overflowed = new CountDownLatch(1);
      int offset = i;
      Runnable work =
          () -> {
            try {
              padThenDescend(offset);
            } catch (StackOverflowError expected) {
              overflowed.countDown();
            }
            if (!dies) {
              new Semaphore(0).acquireUninterruptibly();
            }
          };
      Thread thread = new Thread(null, work, "overflowing", 256 * 1024);
      thread.setDaemon(true);
      thread.start();
      overflowed.await();
    }
  }

  private static long padThenDescend(int frames) {
    return frames == 0 ? descend(0, 0, 0, 0) : padThenDescend(frames - 1) + 1;
  }

  /** Makes the guarded call at every depth. The padding moves the point where it overflows. */
  private static long descend(long a, long b, long c, long d) {
    return leaf() + (a < Long.MAX_VALUE ? descend(a + 1, b, c, d) : 0);
  }
}
