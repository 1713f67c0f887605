package dev.resilience.agent.control;

import dev.resilience.agent.control.Sizing.Figure;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.BulkheadSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Writes the timeout, the bulkhead and the breaker's window into one rule's draft. */
final class SizedRule {
  private final Rule rule;
  private final Draft draft;
  private final Sizing sizing;

  /** Why the traffic is not yet enough to act on, or null if it is. */
  private final @Nullable String doubt;

  /** False for a rule that already enforces, while there is a doubt: it gets no new limit. */
  private final boolean mayTighten;

  private boolean keptBulkhead;

  SizedRule(Rule rule, Draft draft, Sizing sizing) {
    this.rule = rule;
    this.draft = draft;
    this.sizing = sizing;
    doubt = sizing.doubt();
    mayTighten = doubt == null || rule.mode == Rule.Mode.SHADOW;
  }

  void write() {
    draft.comment = sizing.summary() + (mayTighten ? "" : "; no limit is tightened: " + doubt);
    boolean hasTimeout = writeTimeout();
    // Without a timeout, auto goes by latency alone, and would reject a healthy burst.
    if (hasTimeout
        && hasOwnSemaphore()
        && !sizing.isTooFastToTime()
        && mayWrite("bulkhead", rule.bulkhead)) {
      set(draft.entry("bulkhead"), "maxConcurrentCalls", sizing.permits());
    } else if (rule.bulkhead != null) {
      keptBulkhead = true;
      draft.comment += "; the bulkhead is kept";
    }
    if (mayWrite("circuitBreaker", rule.circuitBreaker)) {
      writeBreaker();
    }
  }

  /** Returns whether the rule has a timeout afterwards. */
  private boolean writeTimeout() {
    Duration current = rule.timeout;
    long cutOff = sizing.sum(seen -> seen.timeouts);
    if (cutOff > 0 && current != null) {
      draft.comment +=
          "; the timeout is kept, since it cut off " + cutOff + " calls, whose length is unknown";
    } else if (isWanted("timeout", current)) {
      Duration sized = sizing.timeout();
      if (mayTighten || (current != null && sized.compareTo(current) >= 0)) {
        draft.set("timeout", Spelling.of(sized), sizing.timeoutEvidence());
        return true;
      }
      draft.comment +=
          "; the timeout would be " + Spelling.of(sized) + " (" + sizing.timeoutEvidence() + ")";
    }
    return current != null;
  }

  private boolean mayWrite(String key, @Nullable Object inForce) {
    return isWanted(key, inForce) && (mayTighten || inForce != null);
  }

  /** A section that the rule itself switches off stays off. */
  private boolean isWanted(String key, @Nullable Object inForce) {
    Setting<?> setting = RuleKeys.KEYS.find(key);
    return setting != null
        && setting.appliesTo(rule.kind)
        && (inForce != null || draft.find(key) == null);
  }

  private boolean hasOwnSemaphore() {
    return rule.bulkhead == null
        || (rule.bulkhead.shared == null && rule.bulkhead.threadPool == null);
  }

  private void writeBreaker() {
    BreakerSettings breaker = rule.circuitBreaker;
    if (breaker == null || breaker.slidingWindowType == BreakerSettings.WindowType.COUNT_BASED) {
      set(draft.entry("circuitBreaker"), "slidingWindowSize", sizing.window());
      set(draft.entry("circuitBreaker"), "minimumNumberOfCalls", sizing.minimumCalls());
    }
    Figure slow =
        breaker == null || breaker.slowCallDurationThreshold == null
            ? null
            : sizing.slowThreshold(breaker.slowCallDurationThreshold);
    if (slow != null) {
      set(draft.entry("circuitBreaker"), "slowCallDurationThreshold", slow);
    }
  }

  /** After {@link #write}: why this shadow rule should not enforce yet, or null if it may. */
  @Nullable String riskOfEnforcing() {
    if (rule.inject != null) {
      return "enforcing it would start its 'inject' drill";
    }
    long rejected =
        sizing.sum(seen -> seen.wouldHaveThrottled + (keptBulkhead ? seen.wouldHaveFoundFull : 0));
    if (rejected > 0) {
      return "limits that are not sized here would have rejected " + rejected + " calls";
    }
    BulkheadSettings bulkhead = keptBulkhead ? rule.bulkhead : null;
    if (bulkhead != null
        && !bulkhead.auto
        && bulkhead.maxWaitDuration.isZero()
        && bulkhead.maxConcurrentCalls < sizing.peakInFlight()) {
      return "its bulkhead is too small for the " + sizing.peakInFlight() + " calls seen at once";
    }
    return doubt;
  }

  private static void set(Draft section, String key, Figure figure) {
    section.set(key, figure.value, figure.evidence);
  }
}
