package dev.resilience.agent.observe.log;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.LogSettings.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Sums up each guard's rejections, retries, timeouts and fallbacks, at most every 10 s. */
public final class Summaries {
  private static final long INTERVAL_NANOS = 10_000_000_000L;
  private static final Count[] REPORTED = {
    Count.REJECTED_OPEN,
    Count.REJECTED_BULKHEAD,
    Count.REJECTED_RATE,
    Count.REJECTED_SHED,
    Count.REJECTED_RAMP_UP,
    Count.WAITED,
    Count.LET_THROUGH,
    Count.HEDGES,
    Count.HEDGES_WON,
    Count.TIMEOUTS,
    Count.RETRIES,
    Count.RETRIES_OVER_BUDGET,
    Count.FALLBACK_VALUE,
    Count.FALLBACK_METHOD,
    Count.FALLBACK_LAST_GOOD,
    Count.FALLBACK_RESPONSE,
    Count.FALLBACK_ALTERNATE,
    Count.FALLBACK_QUEUE,
    Count.FALLBACK_NONE,
    Count.INJECTED
  };

  private final Rulebook rulebook;

  /** Guarded by this object's monitor. */
  private final Map<Guard, Reported> reported = new HashMap<>();

  /** The counts that a guard's summaries have told of so far. */
  private static final class Reported {
    final long[] did = new long[REPORTED.length];
    final long[] wouldHave = new long[REPORTED.length];
    long nextAt;
  }

  public Summaries(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  /** With {@code last}, at the end of the agent, nothing is held back for later. */
  public synchronized void report(boolean last) {
    long now = rulebook.environment.now();
    reported.keySet().removeIf(Guard::isRetired);
    for (Guard guard : rulebook.guards()) {
      Reported seen =
          hasActed(guard) ? reported.computeIfAbsent(guard, key -> new Reported()) : null;
      if (seen != null && (last || now >= seen.nextAt)) {
        String did = news(guard.counters, seen.did);
        String wouldHave = news(guard.wouldHave, seen.wouldHave);
        if (!did.isEmpty() || !wouldHave.isEmpty()) {
          seen.nextAt = now + INTERVAL_NANOS;
          String shadow =
              wouldHave.isEmpty()
                  ? ""
                  : (did.isEmpty() ? "" : "; ") + "in shadow mode, would have been " + wouldHave;
          rulebook.environment.events.emit(
              Event.of(
                  Level.INFO, "summary", guard.name, guard.target, "summary: " + did + shadow));
        }
      }
    }
  }

  /** Most guards never act, and so take no room here. */
  private static boolean hasActed(Guard guard) {
    for (Count count : REPORTED) {
      if (guard.counters.get(count) > 0 || guard.wouldHave.get(count) > 0) {
        return true;
      }
    }
    return false;
  }

  private static String news(Counters counters, long[] seen) {
    StringJoiner text = new StringJoiner(", ");
    for (int i = 0; i < REPORTED.length; i++) {
      long count = counters.get(REPORTED[i]);
      if (count > seen[i]) {
        text.add((count - seen[i]) + " " + REPORTED[i].words);
        seen[i] = count;
      }
    }
    return text.toString();
  }
}
