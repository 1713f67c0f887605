package dev.resilience.agent.observe.log;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.condition.Condition;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.view.GuardSnapshot;
import dev.resilience.agent.observe.view.Situation;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.LogSettings.Level;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Logs what no transition tells: that a dependency hangs or fails though no breaker has opened,
 * that the cause of an outage has changed, and that such trouble is over.
 */
public final class Outages {
  /** Trouble is logged once it has lasted this long, which a pause of the JVM does not. */
  private static final long LASTING_NANOS = 1_900_000_000L;

  /** A guard's lines about lasting trouble are at least this far apart. */
  private static final long GAP_NANOS = 10_000_000_000L;

  /** A target whose causes alternate has each of them logged once in this time. */
  private static final long MEMORY_NANOS = 600_000_000_000L;

  private final Rulebook rulebook;

  /** Only the thread that calls {@link #tick} uses this. */
  private final Map<Guard, Logged> outages = new HashMap<>();

  /** This is what the log has said of one outage. */
  private static final class Logged {
    final Map<String, Long> causes = new HashMap<>();
    long nextAt;

    /**
     * This is true if no breaker's transition will log the end of the outage, so this class must.
     */
    boolean needsEnding;
  }

  public Outages(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  /** Is called about once a second. */
  public void tick() {
    boolean isAllWell = outages.isEmpty();
    for (Guard guard : rulebook.guards()) {
      isAllWell &= !guard.monitor.latest().isOutage();
    }
    if (isAllWell) {
      return;
    }
    Situation situation = new Situation(rulebook);
    Set<Guard> inTrouble = new HashSet<>();
    for (GuardSnapshot row : situation.rows) {
      Logged logged = outages.get(row.guard);
      if (row.condition.isTrouble()) {
        inTrouble.add(row.guard);
      } else if (logged != null && logged.needsEnding) {
        say(Level.INFO, row, "is " + row.condition.words() + " now");
      }
      if (row.condition.isOutage() && situation.dependencies.contains(row)) {
        logOutage(row, logged != null ? logged : begin(row.guard));
      }
    }
    outages.keySet().retainAll(inTrouble);
  }

  private Logged begin(Guard guard) {
    Logged logged = new Logged();
    logged.nextAt = rulebook.environment.now() + LASTING_NANOS;
    outages.put(guard, logged);
    return logged;
  }

  private void logOutage(GuardSnapshot row, Logged logged) {
    long now = rulebook.environment.now();
    boolean isDown = row.condition == Condition.DOWN;
    String causes =
        row.condition + (row.condition == Condition.HANGING ? "" : row.assessment.cause());
    if (isDown) {
      logged.needsEnding = false;
      if (row.assessment.hasCauseOfOpening()) {
        return;
      }
    }
    // For some seconds after an outage, its failures keep a target that answers again "failing".
    if (logged.needsEnding
        && row.condition == Condition.FAILING
        && !row.guard.monitor.hasLastAttemptFailed()) {
      return;
    }
    logged.causes.values().removeIf(at -> now - at > MEMORY_NANOS);
    if (now >= logged.nextAt && logged.causes.putIfAbsent(causes, now) == null) {
      logged.nextAt = now + GAP_NANOS;
      logged.needsEnding = !isDown;
      say(
          Level.WARN,
          row,
          "has been "
              + row.condition.words()
              + " since "
              + Lines.time(row.sinceEpochMillis())
              + (isDown ? ", and the cause has changed: " : ": ")
              + row.assessment.reason()
              + row.guard.calledBy());
    }
  }

  private void say(Level level, GuardSnapshot row, String text) {
    rulebook.environment.events.emit(
        Event.of(level, "condition", row.guard.name, row.guard.target, "the target " + text));
  }
}
