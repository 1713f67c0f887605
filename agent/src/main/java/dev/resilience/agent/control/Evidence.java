package dev.resilience.agent.control;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The traffic that {@code suggest} sizes each rule from. A rule that keeps its name keeps its
 * guards, and so its counts. A rule that is renamed, or split off another, starts with new guards,
 * so this class keeps for it what the earlier rule had seen. It is immutable.
 */
final class Evidence {
  static final Evidence NONE = new Evidence(Collections.emptyList());

  /** Past this many, the targets with the fewest calls are forgotten. */
  static final int MOST_KEPT = HeapBudget.SMALL_CACHE.count(TargetTraffic.BYTES, 1000);

  /** This is the traffic to one target, among the calls that an earlier rule selected. */
  private static final class Kept {
    final SelectedCalls among;
    final TargetTraffic seen;

    /**
     * The traffic counts for the rule of this name. It is null while no rule selects those calls.
     */
    final @Nullable String rule;

    Kept(SelectedCalls among, TargetTraffic seen, @Nullable String rule) {
      this.among = among;
      this.seen = seen;
      this.rule = rule;
    }
  }

  private final List<Kept> kept;

  private Evidence(List<Kept> kept) {
    this.kept = kept;
  }

  /** Returns the traffic to each of the rule's targets, in the order of their names. */
  Collection<TargetTraffic> of(GuardedRule active) {
    return byTarget(active).values();
  }

  private Map<String, TargetTraffic> byTarget(GuardedRule active) {
    Map<String, TargetTraffic> targets = new TreeMap<>();
    for (Guard guard : active.guards()) {
      targets.put(
          key(active.rule.per, guard.target),
          new TargetTraffic(guard, Verdict.HEALTHY, Verdict.IGNORED));
    }
    for (Kept earlier : kept) {
      if (active.rule.name.equals(earlier.rule)) {
        targets.merge(
            key(active.rule.per, earlier.seen.target),
            earlier.seen,
            (later, before) -> new TargetTraffic(before, later));
      }
    }
    return targets;
  }

  /** Under {@code per: rule} there is one target, whose label changes with the selector. */
  private static String key(Rule.Per per, String target) {
    return per == Rule.Per.TARGET ? target : "";
  }

  /** Returns the evidence for the rules after a reload. This object is for the rules before it. */
  Evidence afterReload(List<GuardedRule> before, List<GuardedRule> after) {
    Set<String> staying = namesThatKeepTheirGuards(before, after);
    if (staying.size() == before.size() && staying.size() == after.size()) {
      return this;
    }
    List<Kept> next = new ArrayList<>();
    List<Kept> sources = new ArrayList<>();
    for (Kept earlier : kept) {
      if (earlier.rule == null) {
        sources.add(earlier);
      } else if (staying.contains(earlier.rule)) {
        next.add(earlier);
      }
    }
    for (GuardedRule active : before) {
      SelectedCalls among = new SelectedCalls(active.rule);
      String name = staying.contains(active.rule.name) ? active.rule.name : null;
      of(active).forEach(seen -> sources.add(new Kept(among, seen, name)));
      trim(sources);
    }
    keepTheBusiest(sources);
    // A rule that stays can inherit only from one that has gone.
    List<Kept> orphans = new ArrayList<>(sources);
    orphans.removeIf(source -> source.rule != null);
    Set<Kept> inherited = new HashSet<>();
    for (GuardedRule active : after) {
      boolean stays = staying.contains(active.rule.name);
      if (!stays || !orphans.isEmpty()) {
        inherit(stays ? orphans : sources, active, stays, next, inherited);
        trim(next);
      }
    }
    sources.removeIf(source -> source.rule != null || inherited.contains(source));
    next.addAll(sources);
    keepTheBusiest(next);
    return new Evidence(next);
  }

  private static Set<String> namesThatKeepTheirGuards(
      List<GuardedRule> before, List<GuardedRule> after) {
    Map<String, Rule> earlier = new HashMap<>();
    before.forEach(active -> earlier.put(active.rule.name, active.rule));
    Set<String> names = new HashSet<>();
    for (GuardedRule active : after) {
      Rule same = earlier.get(active.rule.name);
      if (same != null && same.kind == active.rule.kind && same.per == active.rule.per) {
        names.add(same.name);
      }
    }
    return names;
  }

  /**
   * Gives a new rule, for each target, the evidence of the busiest earlier rule that saw all of its
   * calls. Shadow rules see the same calls as others, so adding several would count calls twice. A
   * rule that takes over the calls of one that has gone also gets that one's extremes.
   */
  private void inherit(
      List<Kept> sources,
      GuardedRule newRule,
      boolean stays,
      List<Kept> next,
      Set<Kept> inherited) {
    SelectedCalls selection = new SelectedCalls(newRule.rule);
    Set<String> known = new HashSet<>(stays ? byTarget(newRule).keySet() : Collections.emptySet());
    for (Kept source : sources) {
      String target = source.seen.target;
      if (source.among.kind != selection.kind
          || source.among.per != selection.per
          || (selection.per == Rule.Per.TARGET && !selection.mayReach(target))) {
        continue;
      }
      boolean sawAllItsCalls = source.among.covers(selection, target);
      boolean takesOver = source.rule == null && selection.covers(source.among, target);
      if (sawAllItsCalls && (takesOver || !stays) && known.add(key(selection.per, target))) {
        next.add(new Kept(selection, source.seen, newRule.rule.name));
      } else if (takesOver) {
        next.add(new Kept(selection, new TargetTraffic(source.seen), newRule.rule.name));
      }
      if (takesOver) {
        inherited.add(source);
      }
    }
  }

  /** Bounds a list that is still growing, without sorting it at every step. */
  private static void trim(List<Kept> all) {
    if (all.size() > 2 * MOST_KEPT) {
      keepTheBusiest(all);
    }
  }

  /** Leaves the list sorted, with the busiest first. */
  private static void keepTheBusiest(List<Kept> all) {
    all.sort(Comparator.comparingLong(each -> -each.seen.attempts));
    all.subList(Math.min(all.size(), MOST_KEPT), all.size()).clear();
  }
}
