package dev.resilience.agent.control;

import dev.resilience.agent.control.Sizing.Figure;
import dev.resilience.agent.guard.ActiveRule;
import dev.resilience.agent.guard.Count;
import dev.resilience.agent.guard.Verdict;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What {@code suggest} prints: the file in force, with timeouts, bulkheads and windows sized from
 * the traffic. All else stays as the user wrote it, so it never adds a retry or a fallback.
 */
final class Suggestion {
  private static final String HEADER =
      "# yaml-language-server: $schema=rules.schema.json\n"
          + "#\n"
          + "# The rules in force, sized from the traffic seen so far. Calls that are rarer than\n"
          + "# that, such as a nightly job's, may need more. Rules that say 'enforce' act as soon as\n"
          + "# this is saved as the rules file.\n\n";

  private static final int MAX_OWN_RULES = 20;

  /** Targets that, as a selector, mean just themselves. */
  private static final Pattern HOST = Pattern.compile("[a-z0-9._-]+:[1-9]\\d*");

  private static final Pattern DATABASE = Pattern.compile(HOST + "/[\\w.:-]+");

  private final List<ActiveRule> rules;
  private final Set<String> names = new HashSet<>();
  private final List<Draft> suggested = new ArrayList<>();

  private Suggestion(List<ActiveRule> rules) {
    this.rules = rules;
    rules.forEach(active -> names.add(active.rule.name));
  }

  /** The rules are those that were read from this content. */
  static String of(byte[] content, List<ActiveRule> rules) {
    Draft file = Draft.read(content);
    List<Draft> written = file.entry("rules").items;
    Suggestion suggestion = new Suggestion(rules);
    for (ActiveRule active : rules) {
      suggestion.add(active, written.get(active.position));
    }
    written.clear();
    written.addAll(suggestion.suggested);
    return HEADER + file;
  }

  private void add(ActiveRule active, Draft draft) {
    List<Seen> targets = new ArrayList<>();
    active
        .guards()
        .forEach(guard -> targets.add(new Seen(guard, Verdict.HEALTHY, Verdict.IGNORED)));
    targets.sort(Comparator.comparingLong(seen -> -seen.attempts));
    List<Seen> rest = new ArrayList<>();
    for (Seen seen : targets) {
      Sizing alone = new Sizing(Collections.singletonList(seen));
      if (targets.indexOf(seen) < MAX_OWN_RULES
          && canStandAlone(active.rule, seen.guard.target)
          && alone.objection() == null) {
        Draft own = draft.copy();
        own.set("name", Spelling.quoted(newName(active.rule, seen.guard.target)), "");
        own.set(Spelling.of(active.rule.kind), Spelling.quoted(seen.guard.target), "");
        size(active, own, alone);
      } else {
        rest.add(seen);
      }
    }
    size(active, draft, new Sizing(rest));
    if (rest.size() < targets.size()) {
      draft.comment = "all other targets; " + draft.comment;
    }
  }

  /**
   * Under a catch-all rule, one host's numbers must not be put on hosts that have not been called
   * yet. A narrower selector is the user's own choice of what belongs together.
   */
  private static boolean canStandAlone(Rule rule, String target) {
    boolean ownsQueue = rule.fallback.stream().anyMatch(entry -> entry.kind().equals("queue"));
    if (rule.per != Rule.Per.TARGET || !isActing(rule) || ownsQueue) {
      return false;
    }
    List<?> patterns = rule.patterns();
    return rule.method.isEmpty()
        && patterns.size() == 1
        && patterns.get(0).toString().equals("*")
        && (rule.kind == Rule.Kind.JDBC ? DATABASE : HOST).matcher(target).matches();
  }

  private static boolean isActing(Rule rule) {
    return rule.mode == Rule.Mode.ENFORCE || rule.mode == Rule.Mode.SHADOW;
  }

  private String newName(Rule rule, String target) {
    String whole = rule.name + "-" + target.replaceAll("[:/]", "-");
    String stem = whole.substring(0, Math.min(whole.length(), 60));
    String name = stem;
    for (int number = 2; !names.add(name); number++) {
      name = stem + "-" + number;
    }
    return name;
  }

  private void size(ActiveRule active, Draft draft, Sizing sizing) {
    suggested.add(draft);
    Rule rule = active.rule;
    String objection = isActing(rule) ? sizing.objection() : "its mode lets no call be measured";
    if (objection != null) {
      draft.comment = "left as it is: " + objection;
      return;
    }
    draft.comment = sizing.summary();
    if (sizing.did(Count.TIMEOUTS) > 0 && rule.timeout != null) {
      draft.comment +=
          "; the timeout is kept, since it cut off "
              + sizing.did(Count.TIMEOUTS)
              + " calls, whose length is unknown";
    } else if (isWanted(rule, draft, "timeout", rule.timeout)) {
      set(draft, "timeout", sizing.timeout());
    }
    Figure permits = hasPlainBulkhead(rule) ? sizing.permits() : null;
    if (permits != null && isWanted(rule, draft, "bulkhead", rule.bulkhead)) {
      set(draft.entry("bulkhead"), "maxConcurrentCalls", permits);
    } else if (rule.bulkhead != null) {
      draft.comment += "; the bulkhead is kept";
    }
    if (isWanted(rule, draft, "circuitBreaker", rule.circuitBreaker)) {
      sizeBreaker(rule.circuitBreaker, draft, sizing);
    }
    if (rule.mode == Rule.Mode.SHADOW) {
      String risk = riskOfEnforcing(active, sizing, permits != null);
      draft.set("mode", risk == null ? "enforce" : "shadow", risk == null ? "was shadow" : risk);
    }
  }

  /** A section that the rule itself switches off stays off. */
  private static boolean isWanted(Rule rule, Draft draft, String key, @Nullable Object inForce) {
    Setting<?> setting = RuleKeys.KEYS.find(key);
    return setting != null
        && setting.appliesTo(rule.kind)
        && (inForce != null || draft.find(key) == null);
  }

  /** Not one that others share, a pool, or one that finds its own limit. */
  private static boolean hasPlainBulkhead(Rule rule) {
    return rule.bulkhead == null
        || (rule.bulkhead.shared == null
            && rule.bulkhead.threadPool == null
            && !rule.bulkhead.auto);
  }

  private static void sizeBreaker(@Nullable BreakerSettings breaker, Draft rule, Sizing sizing) {
    if (breaker == null || breaker.slidingWindowType == BreakerSettings.WindowType.COUNT_BASED) {
      set(rule.entry("circuitBreaker"), "slidingWindowSize", sizing.window());
      set(rule.entry("circuitBreaker"), "minimumNumberOfCalls", sizing.minimumCalls());
    }
    Figure slow =
        breaker == null || breaker.slowCallDurationThreshold == null
            ? null
            : sizing.slowThreshold(breaker.slowCallDurationThreshold);
    if (slow != null) {
      set(rule.entry("circuitBreaker"), "slowCallDurationThreshold", slow);
    }
  }

  private @Nullable String riskOfEnforcing(
      ActiveRule active, Sizing sizing, boolean sizedBulkhead) {
    if (active.rule.inject != null) {
      return "enforcing it would start its 'inject' drill";
    }
    long rejected =
        sizing.wouldHave(Count.REJECTED_RATE)
            + sizing.wouldHave(Count.REJECTED_SHED)
            + (sizedBulkhead ? 0 : sizing.wouldHave(Count.REJECTED_BULKHEAD));
    if (rejected > 0) {
      return "limits that are not sized here would have rejected " + rejected + " calls";
    }
    for (ActiveRule later : rules.subList(active.position + 1, rules.size())) {
      if (later.rule.mode != Rule.Mode.SHADOW && later.rule.kind == active.rule.kind) {
        return "enforcing it may take calls away from the rule " + later.rule.name;
      }
    }
    return null;
  }

  private static void set(Draft section, String key, Figure figure) {
    section.set(key, figure.value, figure.evidence);
  }
}
