package dev.resilience.agent.clients.method.select;

import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodNames;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.MethodPattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The patterns of all {@code method} rules, indexed so that a class costs one look-up a type. */
public final class MethodSelectors {
  /** The agent itself runs on these, so guarding them would recurse. */
  private static final String[] CORE_PACKAGES = {
    "java.lang.",
    "java.util.",
    "java.io.",
    "java.nio.",
    "java.time.",
    "java.math.",
    "java.security.",
    "java.net.UR",
    "jdk.internal.",
    "sun.nio.",
    "sun.invoke.",
    "sun.misc.",
    "sun.instrument.",
    "sun.launcher."
  };

  /** Each of these patterns costs every new loader a few reads of class files. */
  private static final int MAX_INEXACT_TO_READ = 32;

  /** A class with this constant may have a named function under another name. */
  private static final String KOTLIN_CLASS = "Lkotlin/Metadata;";

  /** One pattern of one rule. */
  public static final class Selector {
    public final ActiveRule rule;
    public final MethodPattern pattern;

    Selector(ActiveRule rule, MethodPattern pattern) {
      this.rule = rule;
      this.pattern = pattern;
    }
  }

  private final Map<String, List<Selector>> byExactType = new HashMap<>();
  private final List<Selector> withWildcards = new ArrayList<>();
  private final List<MethodPattern> patterns = new ArrayList<>();

  /** The patterns that have a wildcard in their type or in their method's name. */
  private final List<MethodPattern> inexact = new ArrayList<>();

  public final MethodNames names = new MethodNames();

  /** Whether a pattern names a type of the JDK, whose subtypes may be in the JDK too. */
  private boolean namesJdk;

  /** Stands for these patterns in what {@link ClassShape#mayBeAny} remembers. */
  private final Object whetherNamed = new Object();

  private MethodSelectors(ActiveRules rules) {
    names.add(KOTLIN_CLASS);
    for (ActiveRule rule : rules.of(Kinds.METHOD)) {
      for (MethodPattern pattern : rule.rule.selector.patterns(Kinds.METHOD)) {
        String type = pattern.exactType();
        patterns.add(pattern);
        namesJdk |= ClassShape.hasJdkName(pattern.typePrefix()) && !isCore(pattern.typePrefix());
        if (type == null || !pattern.hasExactName()) {
          inexact.add(pattern);
        }
        if (type == null) {
          withWildcards.add(new Selector(rule, pattern));
        } else {
          byExactType.putIfAbsent(type, new ArrayList<>());
          Objects.requireNonNull(byExactType.get(type)).add(new Selector(rule, pattern));
        }
        if (pattern.hasExactName()) {
          names.add(pattern.name());
        } else {
          names.addAll();
        }
      }
    }
  }

  public static MethodSelectors of(ActiveRules rules) {
    return rules.derive(MethodSelectors.class, MethodSelectors::new);
  }

  public boolean namesJdk() {
    return namesJdk;
  }

  public static boolean isCore(String className) {
    for (String core : CORE_PACKAGES) {
      if (className.startsWith(core)) {
        return true;
      }
    }
    return false;
  }

  /** Gives the filter the types and methods that are named in full, and returns whether all are. */
  public boolean giveExactClues(ClassFilter filter) {
    for (MethodPattern pattern : patterns) {
      if (ClassShape.hasJdkName(pattern.typePrefix())) {
        filter.includeJdk();
      }
      String type = pattern.exactType();
      if (type != null) {
        filter.addClass(type);
        filter.addConstant(type);
      }
      if (pattern.hasExactName()) {
        filter.addConstant(pattern.name());
      }
    }
    return inexact.isEmpty();
  }

  /**
   * In a subtype, a wildcard covers only methods that the named type has, so its file tells their
   * names. Returns false unless the loader of this class has each such file.
   */
  public boolean giveCluesFromFiles(ClassShape first, ClassFilter filter) {
    if (inexact.size() > MAX_INEXACT_TO_READ) {
      return false;
    }
    for (MethodPattern pattern : inexact) {
      String type = pattern.exactType();
      ClassShape named = type == null ? null : first.neighbour(type);
      if (named == null) {
        return false;
      }
      for (ClassShape declaring : named.hierarchy()) {
        for (MethodShape method : declaring.methods()) {
          if (Match.isNamed(pattern, method)) {
            filter.addConstant(method.name);
          }
        }
      }
    }
    return true;
  }

  /** The selectors that give a class's name in full. */
  public List<Selector> namingExactly(String className) {
    return byExactType.getOrDefault(className.replace('$', '.'), Collections.emptyList());
  }

  /** A wildcard reaches the JDK's types only if it begins with one of the JDK's packages. */
  public List<Selector> naming(ClassShape type) {
    List<Selector> found = namingExactly(type.name);
    for (int i = 0; i < withWildcards.size(); i++) {
      MethodPattern pattern = withWildcards.get(i).pattern;
      if (pattern.matchesType(type.name)
          && (!type.isJdk() || ClassShape.hasJdkName(pattern.typePrefix()))) {
        found = new ArrayList<>(found);
        found.add(withWildcards.get(i));
      }
    }
    return found;
  }

  /** The selectors that name the class or a supertype of it. */
  public List<Match> matches(ClassShape type) {
    List<Match> found = new ArrayList<>();
    if (!namesJdk && !type.mayBeAny(each -> !naming(each).isEmpty(), whetherNamed)) {
      return found;
    }
    for (ClassShape candidate : (namesJdk ? type.withJdkSupertypes() : type).hierarchy()) {
      for (Selector selector : naming(candidate)) {
        if (!type.isJdk() || ClassShape.hasJdkName(selector.pattern.typePrefix())) {
          found.add(new Match(selector, candidate, type));
        }
      }
    }
    return found;
  }

  /** Whether a class that is loading has a method by a name that some pattern gives. */
  public boolean mayDeclareAny(ClassShape type) {
    if (names.areAll()) {
      return true;
    }
    for (MethodShape method : type.methods()) {
      if (names.contains(method.sourceName) || names.contains(method.name)) {
        return true;
      }
    }
    return false;
  }
}
