package dev.resilience.agent.control;

import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.CallPattern;
import dev.resilience.rules.kind.Kind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which calls a rule selects, for comparing rules. It keeps nothing else of the rule's file. */
final class SelectedCalls {
  final Kind<?> kind;
  final Rule.Per per;
  private final List<CallPattern> patterns;

  /** This is the target's label if the selector is one target, as {@code suggest} writes it. */
  final @Nullable String onlyTarget;

  /** These narrow the patterns: each key of {@code when}, each exception, a client's methods. */
  private final Set<String> conditions = new HashSet<>();

  SelectedCalls(Rule rule) {
    kind = rule.kind;
    per = rule.per;
    patterns = rule.selector.patterns;
    String first = patterns.get(0).toString();
    onlyTarget = patterns.size() == 1 && kind.patternOf(first) != null ? first : null;
    if (rule.when != null) {
      rule.effective().forEach((key, value) -> conditions.add(key + "=" + value));
      conditions.removeIf(setting -> !setting.startsWith("when"));
    }
    rule.selector.except.forEach(pattern -> conditions.add("except " + pattern));
    if (rule.selector.isNarrowedToClient()) {
      conditions.add(rule.selector.toString());
    }
  }

  boolean isCatchAll() {
    return patterns.size() == 1 && patterns.get(0).toString().equals("*");
  }

  /** Returns true only if this selects every call that the other does. */
  boolean covers(SelectedCalls other) {
    return isNoNarrower(other) && other.patterns.stream().allMatch(this::hasPatternOver);
  }

  /** Returns true only if this selects every call to the target that the other does. */
  boolean covers(SelectedCalls other, String target) {
    CallPattern whole = kind.patternOf(target);
    return covers(other) || (isNoNarrower(other) && whole != null && hasPatternOver(whole));
  }

  /** Returns true only if no call is selected by both. */
  boolean isApartFrom(SelectedCalls other) {
    return kind != other.kind
        || (onlyTarget != null && !other.mayReach(onlyTarget))
        || (other.onlyTarget != null && !mayReach(other.onlyTarget));
  }

  /** Returns false only if none of the selected calls can have this target. */
  boolean mayReach(String target) {
    return onlyTarget != null
        ? onlyTarget.equalsIgnoreCase(target)
        : patterns.stream().anyMatch(pattern -> pattern.mayReach(target));
  }

  private boolean isNoNarrower(SelectedCalls other) {
    return kind == other.kind && other.conditions.containsAll(conditions);
  }

  private boolean hasPatternOver(CallPattern narrow) {
    return patterns.stream().anyMatch(wide -> wide.covers(narrow));
  }
}
