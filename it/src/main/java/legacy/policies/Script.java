package legacy.policies;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Lets a test say how the methods of this package behave, and see what they did, by a key. */
public final class Script {
  private static final Map<String, AtomicInteger> RUNS = new ConcurrentHashMap<>();
  private static final Map<String, Semaphore> GATES = new ConcurrentHashMap<>();

  private Script() {}

  public static int runs(String key) {
    return counter(key).get();
  }

  public static void open(String key) {
    gate(key).release(1_000_000);
  }

  /** Returns the number of this run, from 1. */
  static int note(String key) {
    return counter(key).incrementAndGet();
  }

  /** A key begins with what to do. */
  static String act(String key) {
    int run = note(key);
    if (key.startsWith("hold")) {
      gate(key).acquireUninterruptibly();
    } else if (key.startsWith("sleep")) {
      LockSupport.parkNanos(Long.MAX_VALUE);
    } else if (key.startsWith("fail") || (key.startsWith("once") && run == 1)) {
      throw new IllegalStateException(key);
    } else if (key.startsWith("business")) {
      throw new IllegalArgumentException(key);
    } else if (key.startsWith("error")) {
      throw new OutOfMemoryError(key);
    }
    return key;
  }

  private static AtomicInteger counter(String key) {
    return RUNS.computeIfAbsent(key, unused -> new AtomicInteger());
  }

  private static Semaphore gate(String key) {
    return GATES.computeIfAbsent(key, unused -> new Semaphore(0));
  }
}
