package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.condition.Condition;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** All guards at one moment, and the dependencies that they stand for. */
public final class Situation {
  /** This has a row for each guard, the worst first. */
  public final List<GuardSnapshot> rows = new ArrayList<>();

  /** For each dependency, this has the row that represents it, the worst first. */
  public final Set<GuardSnapshot> dependencies = new LinkedHashSet<>();

  public Situation(Rulebook rulebook) {
    for (Guard guard : CurrentGuards.of(rulebook)) {
      rows.add(new GuardSnapshot(guard));
    }
    rows.sort(GuardSnapshot.worstFirst());
    Map<String, GuardSnapshot> byDependency = new HashMap<>();
    // A pool that cannot connect fails together with its database, which has a guard of its own.
    boolean isDatabaseInTrouble =
        rows.stream()
            .anyMatch(
                row -> row.condition.isTrouble() && CurrentGuards.isNamedAfterDatabase(row.guard));
    for (GuardSnapshot row : rows) {
      if (row.condition != Condition.OFF
          && !(isDatabaseInTrouble && CurrentGuards.isNamedAfterPool(row.guard))) {
        byDependency.merge(dependencyOf(row), row, Situation::representative);
      }
    }
    for (GuardSnapshot row : rows) {
      if (byDependency.get(dependencyOf(row)) == row) {
        dependencies.add(row);
      }
    }
  }

  /** Under {@code per: rule} the target is a label that says nothing without the rule's name. */
  private static String dependencyOf(GuardSnapshot row) {
    return row.plan.rule.per == Rule.Per.TARGET || row.plan.rule.kind.isApplicationCode()
        ? row.guard.target
        : row.guard.toString();
  }

  /**
   * A shadow rule sees only what the enforcing rule lets through, so it learns of a change last.
   */
  private static GuardSnapshot representative(GuardSnapshot worse, GuardSnapshot better) {
    boolean overrules =
        better.condition == worse.condition || better.condition == Condition.RECOVERING;
    return worse.isShadow() && !better.isShadow() && overrules ? better : worse;
  }

  /** The application's own paths have guards too, but are not among its dependencies. */
  private List<GuardSnapshot> representatives(boolean inbound) {
    List<GuardSnapshot> found = new ArrayList<>(dependencies);
    found.removeIf(row -> (row.plan.rule.kind == Kinds.INBOUND) != inbound);
    return found;
  }

  int countOfDependencies() {
    return representatives(false).size();
  }

  /** Sums up in one sentence, such as "1 of 2 dependencies is down". */
  public String headline() {
    if (dependencies.isEmpty()) {
      return rows.isEmpty()
          ? "No call has matched a rule yet"
          : "Every rule that has had a call is switched off";
    }
    String outgoing = troubles(representatives(false), "dependency", "dependencies");
    String inbound = troubles(representatives(true), "inbound path", "inbound paths");
    if (outgoing.isEmpty() && inbound.isEmpty()) {
      return "No dependency is failing, of " + number(countOfDependencies()) + " that rules match";
    }
    return outgoing.isEmpty() || inbound.isEmpty() ? outgoing + inbound : outgoing + "; " + inbound;
  }

  private static String troubles(List<GuardSnapshot> all, String singular, String plural) {
    Map<Condition, Integer> counts = new EnumMap<>(Condition.class);
    for (GuardSnapshot row : all) {
      if (row.condition.isIncident()) {
        counts.merge(row.condition, 1, Integer::sum);
      }
    }
    String ofAll = " of " + number(all.size()) + " " + (all.size() == 1 ? singular : plural);
    StringJoiner text = new StringJoiner(", ");
    counts.forEach(
        (condition, count) -> {
          String middle = text.length() > 0 ? " " : ofAll + (count == 1 ? " is " : " are ");
          text.add(number(count) + middle + condition.words());
        });
    return text.toString();
  }

  private static String number(int count) {
    return String.format(Locale.ROOT, "%,d", count);
  }
}
