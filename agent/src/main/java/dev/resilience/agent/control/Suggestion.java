package dev.resilience.agent.control;

import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.WrittenFile;
import dev.resilience.rules.schema.FileKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.write.YamlTree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code suggest} prints: the file in force, with timeouts, bulkheads and windows sized from
 * the traffic. All else stays as the user wrote it, so it never adds a retry or a fallback.
 */
final class Suggestion {
  private static final String HEADER =
      "# yaml-language-server: $schema=rules.schema.json\n"
          + "#\n"
          + "# The rules in force, sized from the traffic seen so far. A rule stays in shadow mode\n"
          + "# until it has watched for 24 hours. Rarer calls, such as a monthly job's, may need more\n"
          + "# time than it gives. Rules that say 'enforce' act as soon as this is the rules file.\n\n";

  private static final int MAX_OWN_RULES = 20;

  private final List<GuardedRule> rules;
  private final Evidence evidence;

  /** Each rule's entry stands at that rule's position. */
  private final List<SelectedCalls> selections = new ArrayList<>();

  private final Set<String> names = new HashSet<>();
  private final List<YamlTree> suggested = new ArrayList<>();

  /** For each kind, this names a rule for one target that has been suggested in shadow mode. */
  private final Map<Kind<?>, String> stillInShadow = new HashMap<>();

  private Suggestion(List<GuardedRule> rules, Evidence evidence) {
    this.rules = rules;
    this.evidence = evidence;
    for (GuardedRule active : rules) {
      names.add(active.rule.name);
      selections.add(new SelectedCalls(active.rule));
    }
  }

  /** The rules are those that were read from this content. */
  static String of(byte[] content, List<GuardedRule> rules, Evidence evidence)
      throws InvalidRulesException {
    YamlTree file = WrittenFile.read(content);
    List<YamlTree> written = file.entry(FileKeys.RULES).items;
    Suggestion suggestion = new Suggestion(rules, evidence);
    for (GuardedRule active : rules) {
      suggestion.add(active, written.get(active.position));
    }
    written.clear();
    written.addAll(suggestion.suggested);
    return HEADER + file;
  }

  private void add(GuardedRule active, YamlTree draft) {
    Rule rule = active.rule;
    List<TargetTraffic> targets = new ArrayList<>(evidence.of(active));
    targets.sort(Comparator.comparingLong(seen -> -seen.attempts));
    List<TargetTraffic> rest = new ArrayList<>();
    List<TargetTraffic> withoutRule = new ArrayList<>();
    for (TargetTraffic seen : targets) {
      Rule.Mode owner = modeOfOwnRule(active, seen.target);
      if (owner == null) {
        withoutRule.add(seen);
      }
      // The calls of a shadow rule go on to this one, which has to fit them if it enforces.
      if (owner == null || (owner == Rule.Mode.SHADOW && rule.mode != Rule.Mode.SHADOW)) {
        rest.add(seen);
      }
    }
    int room = MAX_OWN_RULES - (targets.size() - withoutRule.size());
    for (TargetTraffic seen : withoutRule) {
      Sizing alone = new Sizing(Collections.singletonList(seen));
      if (room > 0 && canStandAlone(active, seen.target) && alone.whyNotSized() == null) {
        room--;
        rest.remove(seen);
        YamlTree own = draft.copy("");
        String name = newName(rule, seen.target);
        own.set(RuleKeys.NAME, Spelling.quoted(name), "");
        own.set(rule.kind.selector, Spelling.quoted(seen.target), "");
        if (!size(active, own, alone, "", null)) {
          stillInShadow.putIfAbsent(rule.kind, name);
        }
      }
    }
    SelectedCalls selection = selections.get(active.position);
    String waitsFor = selection.isCatchAll() ? stillInShadow.get(rule.kind) : null;
    String scope = rest.size() < targets.size() ? "all other targets; " : "";
    if (!size(active, draft, new Sizing(rest), scope, waitsFor) && selection.onlyTarget != null) {
      stillInShadow.putIfAbsent(rule.kind, rule.name);
    }
  }

  /**
   * Returns the mode of a narrower rule that gets all of this rule's calls to a target, or null if
   * there is none. This rule may still have counts for the target, from before that rule came or
   * because it is a shadow.
   */
  private Rule.@Nullable Mode modeOfOwnRule(GuardedRule active, String target) {
    SelectedCalls selection = selections.get(active.position);
    // The rules that discover prints stand below the starter file's shadow catch-alls.
    boolean passesCallsOn = active.rule.mode == Rule.Mode.SHADOW && selection.isCatchAll();
    Rule.Mode mode = null;
    for (GuardedRule other : passesCallsOn ? rules : rules.subList(0, active.position)) {
      SelectedCalls narrower = selections.get(other.position);
      if ((other.position < active.position || other.rule.mode != Rule.Mode.SHADOW)
          && narrower.kind == selection.kind
          && narrower.mayReach(target)
          && !narrower.covers(selection)
          && narrower.covers(selection, target)) {
        mode = other.rule.mode;
        if (mode != Rule.Mode.SHADOW) {
          break;
        }
      }
    }
    return mode;
  }

  /**
   * Under a catch-all rule, one host's numbers must not be put on hosts that have not been called
   * yet. A narrower selector is the user's own choice of what belongs together.
   */
  private boolean canStandAlone(GuardedRule active, String target) {
    Rule rule = active.rule;
    SelectedCalls selection = selections.get(active.position);
    return rule.per == Rule.Per.TARGET
        && isActing(rule)
        && rule.fallback.stream().noneMatch(entry -> entry.kind().equals("queue"))
        && !rule.selector.isNarrowedToClient()
        && selection.isCatchAll()
        && rule.kind.patternOf(target) != null;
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

  /**
   * Adds a rule to the suggestion, and returns false if it stays in shadow mode.
   *
   * @param scope the start of the comment above the rule
   * @param waitsFor a shadow rule whose calls this one would take if it enforced
   */
  private boolean size(
      GuardedRule active, YamlTree draft, Sizing sizing, String scope, @Nullable String waitsFor) {
    suggested.add(draft);
    Rule rule = active.rule;
    String whyNotSized =
        isActing(rule) ? sizing.whyNotSized() : "its mode lets no call be measured";
    if (whyNotSized != null) {
      Collections.addAll(draft.linesAbove, "", "# " + scope + "left as it is: " + whyNotSized);
      return rule.mode != Rule.Mode.SHADOW;
    }
    SizedRule sized = new SizedRule(rule, draft, sizing);
    Collections.addAll(draft.linesAbove, "", "# " + scope + sized.write());
    if (rule.mode != Rule.Mode.SHADOW) {
      return true;
    }
    String risk = sized.riskOfEnforcing();
    risk = risk != null ? risk : riskToOtherRules(active, waitsFor);
    draft.set(
        PolicyKeys.MODE, risk == null ? "enforce" : "shadow", risk == null ? "was shadow" : risk);
    return risk == null;
  }

  private @Nullable String riskToOtherRules(GuardedRule active, @Nullable String waitsFor) {
    if (waitsFor != null) {
      return "enforcing it would put its limits on the calls of the shadow rule " + waitsFor;
    }
    for (GuardedRule later : rules.subList(active.position + 1, rules.size())) {
      if (later.rule.mode != Rule.Mode.SHADOW
          && !selections.get(later.position).isApartFrom(selections.get(active.position))) {
        return "enforcing it may take calls away from the rule " + later.rule.name;
      }
    }
    return null;
  }
}
