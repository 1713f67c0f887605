package legacy.ops;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Threads that call two methods without a pause, and count what went in and what came out. */
public final class Load {
  private static final List<Thread> THREADS = new ArrayList<>();
  private static final AtomicLong CALLS = new AtomicLong();
  private static final AtomicLong BODIES = new AtomicLong();
  private static final AtomicLong ANSWERS = new AtomicLong();
  private static volatile boolean stopped;

  private Load() {}

  public static synchronized void start(int threads) {
    for (int i = 0; i < threads; i++) {
      Thread thread = new Thread(Load::run, "load");
      thread.setDaemon(true);
      THREADS.add(thread);
      thread.start();
    }
  }

  private static void run() {
    while (!stopped) {
      long ticket = CALLS.incrementAndGet();
      if (outer(ticket) == ticket) {
        ANSWERS.incrementAndGet();
      }
    }
  }

  static long outer(long ticket) {
    return inner(ticket);
  }

  static long inner(long ticket) {
    BODIES.incrementAndGet();
    LockSupport.parkNanos(500_000);
    return ticket;
  }

  /** Calls made, bodies run and right answers. */
  public static synchronized List<Long> stop() throws InterruptedException {
    stopped = true;
    for (Thread thread : THREADS) {
      thread.join();
    }
    return Arrays.asList(CALLS.get(), BODIES.get(), ANSWERS.get());
  }

  public static int liveKilobytes() {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 5; i++) {
      System.gc();
      least =
          Math.min(least, Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
    }
    return (int) (least / 1024);
  }
}
