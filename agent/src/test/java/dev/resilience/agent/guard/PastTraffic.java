package dev.resilience.agent.guard;

import java.time.Duration;

/** Gives a guard a history without making calls. */
public final class PastTraffic {
  private PastTraffic() {}

  /** All within one second. */
  public static void healthy(Guard guard, int calls, int atOnce, Duration each) {
    for (int made = 0; made < calls; made += atOnce) {
      for (int i = 0; i < atOnce; i++) {
        guard.traffic.start(0);
      }
      for (int i = 0; i < atOnce; i++) {
        guard.traffic.end(1, Verdict.HEALTHY, each.toNanos());
        guard.counters.add(Count.SUCCESSFUL);
      }
    }
    guard.traffic.tick(guard.counters.attempts(), 1_000_000_000);
  }
}
