package legacy.reactive;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Requests that come at a fixed rate, answered or not. Every second one needs what hangs. */
public final class Arrivals {
  /** When a user gives up. */
  public static final int PATIENCE_MILLIS = 5000;

  private static final int PER_SECOND = 100;

  private Arrivals() {}

  /**
   * Gives the healthy requests sent and served, their p99, and the p99 of the others, in
   * milliseconds from when each was due.
   *
   * @param send takes whether the request is a healthy one, and ends within the patience
   */
  public static List<Long> run(int seconds, Function<Boolean, CompletableFuture<?>> send)
      throws InterruptedException {
    int each = seconds * PER_SECOND / 2;
    long[][] millis = new long[2][each];
    AtomicInteger served = new AtomicInteger();
    CountDownLatch ended = new CountDownLatch(2 * each);
    long start = System.nanoTime();
    for (int i = 0; i < 2 * each; i++) {
      int n = i;
      long due = start + TimeUnit.SECONDS.toNanos(n) / PER_SECOND;
      while (System.nanoTime() < due) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      CompletableFuture<?> unused =
          send.apply(n % 2 == 0)
              .whenComplete(
                  (answer, failure) -> {
                    millis[n % 2][n / 2] = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - due);
                    served.addAndGet(failure == null ? 1 : 0);
                    ended.countDown();
                  });
    }
    ended.await();
    return Arrays.asList((long) each, (long) served.get(), p99(millis[0]), p99(millis[1]));
  }

  private static long p99(long[] millis) {
    Arrays.sort(millis);
    return millis[(int) Math.ceil(millis.length * 0.99) - 1];
  }
}
