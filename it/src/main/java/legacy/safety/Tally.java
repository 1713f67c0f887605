package legacy.safety;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts what has happened in the application, by a key, for a test to read. */
public final class Tally {
  private static final Map<String, AtomicInteger> COUNTS = new ConcurrentHashMap<>();

  private Tally() {}

  public static int of(String key) {
    return counter(key).get();
  }

  static int add(String key) {
    return counter(key).incrementAndGet();
  }

  private static AtomicInteger counter(String key) {
    return COUNTS.computeIfAbsent(key, unused -> new AtomicInteger());
  }
}
