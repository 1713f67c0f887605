package dev.resilience.agent.guard.condition;

import java.util.Locale;

/** What is really happening to a guard's calls, most urgent first. No shadow policy affects it. */
public enum Condition {
  /** The breaker is open or half-open. */
  DOWN('o'),

  /** Calls get no answer. */
  HANGING('s'),

  /** A third of the attempts fail, or all the latest ones have. */
  FAILING('f'),

  FORCED_OPEN('p'),

  /** At least one attempt in twenty fails, or several calls are stuck while others are answered. */
  DEGRADED('d'),

  /** The rule's own bulkhead, rate limit or shedding rejects at least one call in twenty. */
  LIMITED('l'),

  /** The target would be down, hanging, failing or degraded, but the faults were injected. */
  DRILL('e'),

  /** The target was down, hanging or failing within the last minute, and answers again. */
  RECOVERING('r'),
  HEALTHY('c'),

  /** There has been no call in the last minute. */
  IDLE('i'),

  /** The rule has {@code mode: off}, so nothing is known. */
  OFF('x');

  /** This letter stands for the condition in a timeline. */
  public final char letter;

  Condition(char letter) {
    this.letter = letter;
  }

  /** Spells the condition so that it can follow "is". */
  public String words() {
    if (this == LIMITED) {
      return "held back by our own limit";
    }
    return this == DRILL ? "in a drill" : name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  public boolean isOutage() {
    return compareTo(FAILING) <= 0;
  }

  /** Whether there is trouble or a recovery, and so a start and a reason to report. */
  public boolean isIncident() {
    return compareTo(RECOVERING) <= 0;
  }

  public boolean isTrouble() {
    return compareTo(DRILL) <= 0;
  }
}
