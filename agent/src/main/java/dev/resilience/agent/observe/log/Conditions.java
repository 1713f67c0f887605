package dev.resilience.agent.observe.log;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.condition.Condition;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.view.Row;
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
public final class Conditions {
  /** Trouble is logged once it has lasted this long, which a pause of the JVM does not. */
  private static final long LASTING_NANOS = 1_900_000_000L;

  /** A guard's lines about lasting trouble are at least this far apart. */
  private static final long GAP_NANOS = 10_000_000_000L;

  /** A target whose causes alternate has each of them logged once in this time. */
  private static final long MEMORY_NANOS = 600_000_000_000L;

  private final Rulebook rulebook;

  /** Only the thread that calls {@link #tick} uses this. */
  private final Map<Guard, Told> outages = new HashMap<>();

  /** What the log has said of one outage. */
  private static final class Told {
    final Map<String, Long> news = new HashMap<>();
    long nextAt;

    /** Whether the last that the log has heard of the outage is a line of this class. */
    boolean needsEnding;
  }

  public Conditions(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  /** Call about once a second. */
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
    for (Row row : situation.rows) {
      Told told = outages.get(row.guard);
      if (row.condition.isTrouble()) {
        inTrouble.add(row.guard);
      } else if (told != null && told.needsEnding) {
        say(Level.INFO, row, "is " + Situation.words(row.condition) + " now");
      }
      if (row.condition.isOutage() && situation.dependencies.contains(row)) {
        tell(row, told != null ? told : begin(row.guard));
      }
    }
    outages.keySet().retainAll(inTrouble);
  }

  private Told begin(Guard guard) {
    Told told = new Told();
    told.nextAt = rulebook.environment.now() + LASTING_NANOS;
    outages.put(guard, told);
    return told;
  }

  private void tell(Row row, Told told) {
    long now = rulebook.environment.now();
    boolean isDown = row.condition == Condition.DOWN;
    String news =
        row.condition + (row.condition == Condition.HANGING ? "" : row.assessment.cause());
    if (isDown) {
      told.needsEnding = false;
      if (row.assessment.hasCauseOfOpening()) {
        return;
      }
    }
    // For some seconds after an outage, its failures keep a target that answers again "failing".
    if (told.needsEnding
        && row.condition == Condition.FAILING
        && !row.guard.monitor.hasLastAttemptFailed()) {
      return;
    }
    told.news.values().removeIf(at -> now - at > MEMORY_NANOS);
    if (now >= told.nextAt && told.news.putIfAbsent(news, now) == null) {
      told.nextAt = now + GAP_NANOS;
      told.needsEnding = !isDown;
      say(
          Level.WARN,
          row,
          "has been "
              + Situation.words(row.condition)
              + " since "
              + Lines.time(row.sinceEpochMillis())
              + (isDown ? ", and the cause has changed: " : ": ")
              + row.assessment.reason()
              + row.guard.calledBy());
    }
  }

  private void say(Level level, Row row, String text) {
    rulebook.environment.events.emit(
        Event.of(level, "condition", row.guard.name, row.guard.target, "the target " + text));
  }
}
