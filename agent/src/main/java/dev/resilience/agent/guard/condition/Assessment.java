package dev.resilience.agent.guard.condition;

import dev.resilience.agent.runtime.Durations;
import org.jspecify.annotations.Nullable;

/** A guard's condition at one moment, with its evidence. Only {@link Monitor} fills one in. */
public final class Assessment {
  Condition condition = Condition.IDLE;
  long since;

  /** For a drill, this is the condition that the injected faults have brought about. */
  Condition symptom = Condition.IDLE;

  /** These counts are of the last minute, or of the time since a recovery within it. */
  long attempts;

  long failed;
  long limited;
  long run;
  long runNanos;
  int stuck;
  long oldestNanos;
  String cause = "";
  String causeOfOpening = "";
  @Nullable String whyOpen;
  boolean isDrillOn;
  String limit = "";

  Assessment() {}

  public Condition condition() {
    return condition;
  }

  /** When the trouble or the recovery began, by the environment's clock. */
  public long since() {
    return since;
  }

  /** The number of calls that have waited far longer for their answer than is usual. */
  public int stuck() {
    return stuck;
  }

  /** The age of the oldest call in flight. */
  public long oldestNanos() {
    return oldestNanos;
  }

  /** What went wrong last, such as "HTTP 503"; empty if nothing has. */
  public String cause() {
    return cause;
  }

  /** Whether the latest failure is still the one that the breaker met as it opened. */
  public boolean hasCauseOfOpening() {
    return cause.equals(causeOfOpening);
  }

  /** Says why the breaker opened, and what the latest probe met. */
  public String whyOpen() {
    // The breaker's own words end with the cause and the wait of the moment when it opened.
    String opening = String.valueOf(whyOpen).replaceFirst("; next probe in .*", "");
    return symptom != Condition.DOWN || cause.isEmpty()
        ? opening
        : opening.replaceFirst(", last: .*", "") + ", last: " + cause;
  }

  /** Says why the guard is in its condition; empty if it is healthy, idle or off. */
  public String reason() {
    String reason =
        symptom == Condition.HANGING || stuck == 0 ? evidence() : join(evidence(), stuckCalls());
    if (condition != Condition.DRILL) {
      return reason;
    }
    return (symptom == Condition.DOWN
            ? "a drill opened the breaker"
            : "a drill injected the faults")
        + (isDrillOn ? ": " : ", and has ended: ")
        + reason;
  }

  private String evidence() {
    switch (symptom) {
      case DOWN:
        return whyOpen();
      case HANGING:
        return join(stuckCalls(), join(failures(), rejections()));
      case FAILING:
      case DEGRADED:
        return join(failures(), rejections());
      case LIMITED:
        return rejections() + ", and the target answers the others";
      case FORCED_OPEN:
        return "the rules file has 'mode: forcedOpen'";
      case RECOVERING:
        return "the target answers again";
      default:
        return "";
    }
  }

  private String failures() {
    if (failed == 0) {
      return "";
    }
    String count =
        run > 1
            ? "the last " + run + " attempts failed, over " + Durations.text(runNanos)
            : failed + " of " + attempts + " recent attempts failed";
    return cause.isEmpty() ? count : count + ", last: " + cause;
  }

  private String rejections() {
    return limited == 0
        ? ""
        : "the rule's own "
            + limit
            + " rejected "
            + limited
            + " of "
            + (limited + attempts)
            + " recent calls";
  }

  private String stuckCalls() {
    return (stuck == 1 ? "1 call has been stuck for " : stuck + " calls are stuck, the oldest for ")
        + Durations.text(oldestNanos);
  }

  private static String join(String first, String second) {
    return first.isEmpty() || second.isEmpty() ? first + second : first + "; " + second;
  }
}
