package legacy.methods;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts how often a method's body ran. */
public final class Runs {
  private static final Map<String, Integer> COUNTS = new ConcurrentHashMap<>();

  private Runs() {}

  public static int of(String name) {
    return COUNTS.getOrDefault(name, 0);
  }

  /** Returns the number of this run, from 1. */
  public static int note(String name) {
    return COUNTS.merge(name, 1, Integer::sum);
  }

  static String noteAndFail(String name) {
    note(name);
    throw new IllegalStateException(name + " is broken");
  }
}
