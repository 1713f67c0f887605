package legacy.fleet;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Calls to a partner that allows only so many. */
public final class Partner {
  private Partner() {}

  public static String call() {
    return "ok";
  }

  public static String hourly() {
    return "ok";
  }

  /** How many of so many calls, made at once, pass. */
  public static int burst(int calls) {
    int passed = 0;
    for (int i = 0; i < calls; i++) {
      try {
        hourly();
        passed++;
      } catch (RuntimeException rejected) {
        // Counted by its absence.
      }
    }
    return passed;
  }

  /** Calls at a steady rate. Gives each call's time in milliseconds, negated if it was rejected. */
  public static List<String> steadily(int perSecond, int seconds) {
    List<String> calls = new ArrayList<>();
    long start = System.nanoTime();
    for (long i = 0; i < perSecond * (long) seconds; i++) {
      LockSupport.parkNanos(start + i * 1_000_000_000 / perSecond - System.nanoTime());
      try {
        call();
        calls.add(Long.toString(System.currentTimeMillis()));
      } catch (RuntimeException rejected) {
        calls.add(Long.toString(-System.currentTimeMillis()));
      }
    }
    return calls;
  }
}
