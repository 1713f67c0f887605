package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.condition.Series;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.CallPattern;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lists the guards that can still get calls. The last state of any other would be shown for ever,
 * beside that of the guard which now has its target.
 */
public final class CurrentGuards {
  private CurrentGuards() {}

  /** Returns the guards in the order of their rules. */
  public static List<Guard> of(Rulebook rulebook) {
    List<GuardedRule> rules = rulebook.rules();
    List<Guard> all = rulebook.guards();
    boolean isAnyDatabaseKnown = all.stream().anyMatch(CurrentGuards::isNamedAfterDatabase);
    all.removeIf(
        guard ->
            isNamedAfterPool(guard)
                ? isAnyDatabaseKnown && hasFoundItsDatabase(guard)
                : guard.isUnusedSinceReload() && hasLostItsTarget(guard, rules));
    return all;
  }

  /**
   * A pool that does not state its URL has a guard under its class's name until it has connected.
   */
  static boolean isNamedAfterPool(Guard guard) {
    Rule rule = guard.rule();
    return rule.kind == Kinds.JDBC
        && rule.per == Rule.Per.TARGET
        && guard.target.indexOf(':') < 0
        && guard.target.indexOf('/') < 0;
  }

  static boolean isNamedAfterDatabase(Guard guard) {
    return guard.rule().kind == Kinds.JDBC && !isNamedAfterPool(guard);
  }

  /**
   * A data source that only delegates to another gets no further call, even if its first failed.
   */
  private static boolean hasFoundItsDatabase(Guard guard) {
    return guard.inFlight() == 0
        && (!guard.monitor.hasLastAttemptFailed()
            || guard.monitor.trend.lastMinute(Series.CALLS) == 0);
  }

  private static boolean hasLostItsTarget(Guard guard, List<GuardedRule> rules) {
    Rule own = guard.rule();
    if (own.per != Rule.Per.TARGET) {
      return false;
    }
    CallPattern whole = own.kind.patternOf(guard.target);
    List<CallPattern> left = new ArrayList<>(own.selector.patterns);
    left.removeIf(
        pattern ->
            !pattern.mayReach(guard.target) || isCovered(pattern, whole, own.selector.except));
    for (GuardedRule earlier : rules) {
      Rule rule = earlier.rule;
      if (left.isEmpty() || rule.name.equals(own.name)) {
        break;
      }
      if (rule.kind == own.kind && takesAllThatItMatches(rule, guard.target)) {
        // A JDBC pattern takes whole databases, also where their names do not show which.
        if (rule.kind == Kinds.JDBC
            && earlier.guards().stream().anyMatch(other -> other.target.equals(guard.target))) {
          return true;
        }
        left.removeIf(pattern -> isCovered(pattern, whole, rule.selector.patterns));
      }
    }
    return left.isEmpty();
  }

  private static boolean takesAllThatItMatches(Rule rule, String target) {
    return rule.mode != Rule.Mode.SHADOW
        && rule.when == null
        && !rule.selector.isNarrowedToClient()
        && rule.selector.except.stream().noneMatch(pattern -> pattern.mayReach(target));
  }

  /** Whether one of the others matches all that the pattern does, or all calls of the target. */
  private static boolean isCovered(
      CallPattern pattern, @Nullable CallPattern wholeTarget, List<CallPattern> others) {
    return others.stream()
        .anyMatch(
            other -> other.covers(pattern) || (wholeTarget != null && other.covers(wholeTarget)));
  }
}
