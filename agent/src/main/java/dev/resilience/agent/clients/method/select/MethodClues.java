package dev.resilience.agent.clients.method.select;

import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.MethodPattern;
import java.util.ArrayList;
import java.util.List;

/**
 * What a class file must hold to concern a {@code method} rule: a named type, or a method's name.
 */
public final class MethodClues {
  /** Each costs every new loader a few reads. */
  private static final int MAX_TO_READ = 32;

  private final List<MethodPattern> patterns = new ArrayList<>();
  private final List<MethodPattern> withWildcards = new ArrayList<>();

  public MethodClues(ActiveRules rules) {
    for (ActiveRule active : rules.of(Kinds.METHOD)) {
      for (MethodPattern pattern : active.rule.selector.patterns(Kinds.METHOD)) {
        patterns.add(pattern);
        if (pattern.exactType() == null || !pattern.hasExactName()) {
          withWildcards.add(pattern);
        }
      }
    }
  }

  /** Returns whether those are all that it takes. */
  public boolean giveExact(ClassFilter classFilter) {
    for (MethodPattern pattern : patterns) {
      String type = pattern.exactType();
      if (type != null) {
        classFilter.addClass(type);
        classFilter.addConstant(type);
      }
      if (pattern.hasExactName()) {
        classFilter.addConstant(pattern.name());
      }
    }
    return withWildcards.isEmpty();
  }

  /**
   * In a subtype, a wildcard covers only methods that the named type has, so its file tells their
   * names. Returns false unless the loader of this class has each such file.
   */
  public boolean giveFromFiles(ClassShape first, ClassFilter classFilter) {
    if (withWildcards.size() > MAX_TO_READ) {
      return false;
    }
    for (MethodPattern pattern : withWildcards) {
      String type = pattern.exactType();
      ClassShape named = type == null ? null : first.neighbour(type);
      if (named == null) {
        return false;
      }
      for (ClassShape declaring : named.hierarchy()) {
        for (MethodShape method : declaring.methods()) {
          if (pattern.matchesName(method.name)) {
            classFilter.addConstant(method.name);
          }
        }
      }
    }
    return true;
  }
}
