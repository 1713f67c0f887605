package dev.resilience.agent.observe.log;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import dev.resilience.agent.observe.view.Counts;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.LogSettings.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Sums up each guard's rejections, retries, timeouts and fallbacks, at most every 10 s. */
public final class Summaries {
  private static final long INTERVAL_NANOS = 10_000_000_000L;
  private static final List<Count> ACTIONS = Counts.actions();

  private final Rulebook rulebook;

  /** Guarded by this object's monitor. */
  private final Map<Guard, Reported> reported = new HashMap<>();

  /** The counts that a guard's summaries have told of so far. */
  private static final class Reported {
    final long[] did = new long[ACTIONS.size()];
    final long[] wouldHave = new long[ACTIONS.size()];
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
        String did = unreported(guard.counters, seen.did);
        String wouldHave = unreported(guard.wouldHave, seen.wouldHave);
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
    for (Count count : ACTIONS) {
      if (guard.counters.get(count) > 0 || guard.wouldHave.get(count) > 0) {
        return true;
      }
    }
    return false;
  }

  private static String unreported(Counters counters, long[] seen) {
    StringJoiner text = new StringJoiner(", ");
    for (int i = 0; i < ACTIONS.size(); i++) {
      long count = counters.get(ACTIONS.get(i));
      if (count > seen[i]) {
        text.add((count - seen[i]) + " " + ACTIONS.get(i).words);
        seen[i] = count;
      }
    }
    return text.toString();
  }
}
