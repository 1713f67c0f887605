package dev.resilience.agent.protocols;

import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.MethodPattern;
import java.util.Arrays;
import java.util.List;

/** What users may call a client's entry point in a {@code method} rule, to mean that client. */
public final class ApiNames {
  private final List<String> types;
  private final List<String> methods;

  public ApiNames(List<String> types, String... methods) {
    this.types = types;
    this.methods = Arrays.asList(methods);
  }

  /** False if the rule is narrowed to other clients or methods. */
  public boolean areCoveredBy(Rule rule) {
    return rule.selector.patterns(Kinds.METHOD).isEmpty()
        || (areAmong(rule.selector.patterns(Kinds.METHOD))
            && !areAmong(rule.selector.except(Kinds.METHOD)));
  }

  private boolean areAmong(List<MethodPattern> patterns) {
    for (MethodPattern pattern : patterns) {
      if (types.stream().anyMatch(pattern::matchesType)
          && methods.stream().anyMatch(pattern::matchesName)) {
        return true;
      }
    }
    return false;
  }
}
