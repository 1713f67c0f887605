package dev.resilience.agent.cli;

import dev.resilience.agent.clients.method.MethodPointcut;
import dev.resilience.agent.clients.method.select.Match;
import dev.resilience.agent.clients.method.select.MethodSelectors;
import dev.resilience.agent.clients.method.select.NotFollowed;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Selection;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.MethodPattern;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What each {@code method} rule would weave on a class path, by the agent's own matching. */
final class WovenMethods {
  /** What becomes of the methods that one pattern fits. Each entry is a line for the user. */
  static final class Findings {
    final Set<String> woven = new TreeSet<>();

    /**
     * The abstract methods of a named interface, which a class that is made at run time may
     * implement.
     */
    final Set<String> whereImplemented = new TreeSet<>();

    final Set<String> leftOut = new TreeSet<>();
    final Set<String> warnings = new TreeSet<>();
    final Set<String> errors = new TreeSet<>();
  }

  private final Map<MethodPattern, Findings> byPattern = new HashMap<>();

  /** The agent would log these lines about named classes that lack the method. */
  private final List<String> remarks = new ArrayList<>();

  private final ClassPath classPath;
  private final MethodPointcut pointcut;
  private final MethodSelectors selectors;

  WovenMethods(RulesFile file, ClassPath classPath) {
    this.classPath = classPath;
    Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM));
    rulebook.apply(file.rules, file.fallbackJars);
    rulebook.environment.events.listen(event -> remarks.add(event.message));
    pointcut = new MethodPointcut(rulebook.current(), rulebook.environment.events);
    selectors = MethodSelectors.of(rulebook.current());
    for (String name : classPath.names()) {
      look(classPath.shape(name));
    }
    for (Rule rule : file.rules) {
      for (MethodPattern pattern : rule.selector.patterns(Kinds.METHOD)) {
        String type = pattern.exactType();
        if (rule.kind.isApplicationCode() && type != null && ClassShape.hasJdkName(type)) {
          ClassShape named = new ClassShape(type, null, null, null).neighbour(type);
          if (named != null) {
            look(named.withJdkSupertypes());
          }
        }
      }
    }
  }

  private void look(ClassShape type) {
    boolean isWoven = pointcut.mayMatch(type);
    if (!isWoven && selectors.naming(type).isEmpty()) {
      return;
    }
    pointcut.select(type, new Selection());
    for (Match match : selectors.matches(type)) {
      boolean isImplementedElsewhere =
          match.named.name.equals(type.name) && (type.isInterface() || (type.isJdk() && isWoven));
      Set<String> overridden = new HashSet<>();
      for (ClassShape declaring : type.hierarchy()) {
        boolean own = declaring.name.equals(type.name);
        boolean inherited = !declaring.isJdk() && !declaring.isA(match.named.name);
        for (MethodShape method : declaring.methods()) {
          if (!overridden.add(method.signature())) {
            continue;
          }
          if (Modifier.isAbstract(method.access) && isImplementedElsewhere) {
            String name =
                describe(type, method) + ", in each proxy, lambda or class that implements it";
            note(match, declaring, method, name);
          } else if (isWoven
              && (own || (inherited && method.isInheritable()))
              && method.isWeavable()) {
            note(
                match,
                declaring,
                method,
                describe(declaring, method) + (own ? "" : ", on a " + type.name));
          }
        }
      }
    }
  }

  private void note(Match match, ClassShape declaring, MethodShape method, String name) {
    Findings findings = of(match.pattern);
    String leftAlone = match.whyLeftAlone(declaring, method);
    if (leftAlone != null) {
      findings.warnings.add(name + " " + leftAlone);
    } else if (match.leavesOut(declaring, method)) {
      findings.leftOut.add(name);
    } else if (match.covers(declaring, method)) {
      (method.isWeavable() ? findings.woven : findings.whereImplemented).add(name);
      String later = NotFollowed.laterResult(declaring, method);
      if (ResultTypes.returnsOwnFuture(declaring, method)) {
        later = NotFollowed.leftOffOwnFuture(match.active.rule, method);
      }
      if (later != null) {
        findings.warnings.add(name + " " + later);
      }
      String thrown = match.active.rule.throwClass;
      String problem = thrown == null ? null : ThrowCheck.problem(thrown, declaring, method);
      if (problem != null) {
        findings.errors.add(name + " cannot throw " + thrown + ": " + problem);
      }
    }
  }

  private static String describe(ClassShape type, MethodShape method) {
    return type.name
        + "."
        + method.sourceName
        + "("
        + String.join(", ", method.parameterTypes())
        + ")";
  }

  Findings of(MethodPattern pattern) {
    return byPattern.computeIfAbsent(pattern, key -> new Findings());
  }

  /** Says why a pattern matches no method. */
  String whyNone(Rule rule, MethodPattern pattern) {
    String start = pattern + " has no effect: ";
    for (String remark : remarks) {
      if (remark.startsWith(start)) {
        return remark.substring(start.length()).replace("loaded without such a", "has no such");
      }
    }
    if (!of(pattern).leftOut.isEmpty() || !of(pattern).warnings.isEmpty()) {
      return "all that it fits is left unguarded";
    }
    if (classPath.names().stream().anyMatch(pattern::matchesType)) {
      return "no method of that name has a body, in the class or in a subtype"
          + (rule.selector.except.isEmpty() ? "" : ", or 'except' takes each out");
    }
    if (ClassShape.hasJdkName(pattern.typePrefix())) {
      return "of the JDK's own classes only one that is named in full is looked at, and the"
          + " agent never weaves those that it runs on itself";
    }
    String type = pattern.typePrefix();
    String simpleName = type.substring(type.lastIndexOf('.') + 1);
    for (String name : classPath.names()) {
      if (name.substring(name.replace('$', '.').lastIndexOf('.') + 1)
          .equalsIgnoreCase(simpleName)) {
        return "there is no such class; did you mean " + name + "?";
      }
    }
    return "there is no such class";
  }
}
