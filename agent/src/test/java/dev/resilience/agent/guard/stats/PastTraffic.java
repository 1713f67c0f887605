package dev.resilience.agent.guard.stats;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.spi.Verdict;
import java.time.Duration;

/** Gives a guard a history without making calls. */
public final class PastTraffic {
  private PastTraffic() {}

  /** All within one second. */
  public static void healthy(Guard guard, int calls, int atOnce, Duration each) {
    for (int made = 0; made < calls; made += atOnce) {
      int[] marks = new int[atOnce];
      for (int i = 0; i < atOnce; i++) {
        marks[i] = guard.traffic.start(0);
      }
      for (int i = 0; i < atOnce; i++) {
        guard.traffic.end(marks[i], Verdict.HEALTHY, each.toNanos());
        guard.counters.add(Count.SUCCESSFUL);
      }
    }
    pass(guard, Duration.ofSeconds(1));
  }

  public static void pass(Guard guard, Duration time) {
    guard.traffic.tick(guard.counters.attempts(), time.toNanos());
  }

  /** A call that has run for this long, and has not ended. */
  public static void unfinished(Guard guard, Duration age) {
    guard.traffic.start(0);
    pass(guard, Duration.ZERO);
    pass(guard, age);
  }
}
