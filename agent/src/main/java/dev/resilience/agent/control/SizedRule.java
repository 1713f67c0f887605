package dev.resilience.agent.control;

import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.BulkheadSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.write.YamlTree;
import java.time.Duration;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes the timeout, the bulkhead and the breaker's window into one rule's draft. */
final class SizedRule {
  private final Rule rule;
  private final YamlTree draft;
  private final Sizing sizing;

  /** This says why the traffic is not yet enough to act on, and is null if it is. */
  private final @Nullable String whyNotEnough;

  /** A rule that already enforces gets no new limit until the traffic is enough. */
  private final boolean mayTighten;

  private final StringJoiner remarks = new StringJoiner("; ");
  private boolean keptBulkhead;

  SizedRule(Rule rule, YamlTree draft, Sizing sizing) {
    this.rule = rule;
    this.draft = draft;
    this.sizing = sizing;
    whyNotEnough = sizing.whyNotEnough();
    mayTighten = whyNotEnough == null || rule.mode == Rule.Mode.SHADOW;
  }

  /** Returns the comment that goes above the rule. */
  String write() {
    remarks.add(sizing.summary() + (mayTighten ? "" : "; no limit is tightened: " + whyNotEnough));
    boolean hasTimeout = writeTimeout();
    // Without a timeout, auto goes by latency alone, and would reject a healthy burst.
    if (hasTimeout
        && !hasChosenLimit()
        && !sizing.isTooFastToTime()
        && mayWrite(PolicyKeys.BULKHEAD, rule.bulkhead)) {
      sizing.writeLimit(draft.entry(PolicyKeys.BULKHEAD));
    } else if (rule.bulkhead != null) {
      keptBulkhead = true;
      remarks.add("the bulkhead is kept");
    }
    if (mayWrite(PolicyKeys.CIRCUIT_BREAKER, rule.circuitBreaker)) {
      writeBreaker(rule.circuitBreaker);
    }
    return remarks.toString();
  }

  /** Returns whether the rule has a timeout afterwards. */
  private boolean writeTimeout() {
    Duration current = rule.timeout;
    long cutOff = sizing.sum(seen -> seen.timeouts);
    if (cutOff > 0 && current != null) {
      remarks.add(
          "the timeout is kept, since it cut off " + cutOff + " calls, whose length is unknown");
    } else if (isWanted(PolicyKeys.TIMEOUT, current)) {
      Duration sized = sizing.timeout();
      String evidence = sizing.timeoutEvidence();
      if (mayTighten || (current != null && sized.compareTo(current) >= 0)) {
        draft.set(PolicyKeys.TIMEOUT, Spelling.of(sized), evidence);
        return true;
      }
      remarks.add("the timeout would be " + Spelling.of(sized) + " (" + evidence + ")");
    }
    return current != null;
  }

  private boolean mayWrite(Setting<?> setting, @Nullable Object inForce) {
    return isWanted(setting, inForce) && (mayTighten || inForce != null);
  }

  /** A section that the rule itself switches off stays off. */
  private boolean isWanted(Setting<?> setting, @Nullable Object inForce) {
    return rule.kind.accepts(setting) && (inForce != null || draft.find(setting) == null);
  }

  /** A number that the user wrote and enforces may be all that the dependency can bear. */
  private boolean hasChosenLimit() {
    BulkheadSettings bulkhead = rule.bulkhead;
    return bulkhead != null
        && (bulkhead.shared != null
            || bulkhead.threadPool != null
            || (bulkhead.limitIsWritten && rule.mode == Rule.Mode.ENFORCE));
  }

  private void writeBreaker(@Nullable BreakerSettings breaker) {
    if (breaker == null || breaker.slidingWindowType == BreakerSettings.WindowType.COUNT_BASED) {
      sizing.writeWindow(draft.entry(PolicyKeys.CIRCUIT_BREAKER));
    }
    if (breaker != null && breaker.slowCallDurationThreshold != null) {
      sizing.raiseSlowThreshold(breaker.slowCallDurationThreshold, draft);
    }
  }

  /** Says why this shadow rule should not enforce yet, or gives null. Call {@link #write} first. */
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
    return whyNotEnough;
  }
}
