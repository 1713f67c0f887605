package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.kotlin.SuspendingCode;
import dev.resilience.agent.clients.method.select.Match;
import dev.resilience.agent.clients.method.select.MethodSelectors;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.Inherited;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.Kinds;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Selects the methods that {@code method} rules name, and the implementations of those. */
public final class MethodPointcut implements Pointcut, Adapter.Factory {
  private final ActiveRules rules;
  private final MethodSelectors selectors;
  private final Events events;
  private final Inherited inherited = new Inherited();

  public MethodPointcut(ActiveRules rules, Events events) {
    this.rules = rules;
    this.selectors = MethodSelectors.of(rules);
    this.events = events;
  }

  @Override
  public String key() {
    StringBuilder key = new StringBuilder("method");
    for (ActiveRule active : rules.of(Kinds.METHOD)) {
      key.append(' ')
          .append(active.rule.name)
          .append(active.rule.per)
          .append(active.rule.selector.patterns(Kinds.METHOD));
      key.append(active.rule.selector.except(Kinds.METHOD)).append(active.rule.rejectBuffered);
    }
    return key.toString();
  }

  @Override
  public boolean giveClues(ClassFilter classFilter) {
    return selectors.giveExactClues(classFilter);
  }

  @Override
  public boolean giveCluesBeside(ClassShape first, ClassFilter classFilter) {
    return selectors.giveCluesFromFiles(first, classFilter);
  }

  @Override
  public boolean mayMatch(ClassShape type) {
    if (type.isJdk() && MethodSelectors.isCore(type.name)) {
      return false;
    }
    if (inherited.includes(type) || !selectors.naming(type).isEmpty()) {
      return true;
    }
    if (!type.isLoaded() && type.isJdk() && !selectors.namesJdk()) {
      return false;
    }
    // A proxy has only the compiled name of a Kotlin function.
    boolean hasName = type.mayMention(selectors.names) || ClassShape.isGenerated(type.name);
    if (hasName && !wantedLambdas(type).isEmpty()) {
      return true;
    }
    if (!type.isLoaded()
        && !(hasName && selectors.mayDeclareAny(type))
        && (type.isJdk() || !mayInherit(type))) {
      return false; // Spares reading the files of its supertypes.
    }
    return !selectors.matches(type).isEmpty();
  }

  /**
   * The lambdas that a class makes of an interface whose method a rule names, each with that rule.
   */
  private Map<MethodShape, Match> wantedLambdas(ClassShape type) {
    Map<MethodShape, Match> wanted = new LinkedHashMap<>();
    for (MethodShape lambda :
        type.isJdk() ? Collections.<MethodShape>emptyList() : type.lambdas()) {
      if (selectors.names.contains(lambda.sourceName)) {
        Match match = matchOfLambda(type.supertype(lambda.returnType()), lambda.name);
        if (match != null) {
          wanted.put(lambda, match);
        }
      }
    }
    return wanted;
  }

  @Override
  public boolean wantsLambdas(ClassShape lambdaClass) {
    return !lambdaClass.isJdk() && matchOfLambda(lambdaClass, null) != null;
  }

  /** The first rule that covers an abstract method of a type, by that name if one is given. */
  private @Nullable Match matchOfLambda(ClassShape type, @Nullable String name) {
    for (Match match : selectors.matches(type)) {
      for (ClassShape declaring : match.named.hierarchy()) {
        for (MethodShape method : declaring.methods()) {
          if (Modifier.isAbstract(method.access)
              && (name == null || name.equals(method.name))
              && match.covers(declaring, method)) {
            return match;
          }
        }
      }
    }
    return null;
  }

  /**
   * Only a class that adds a named interface can make a match of what its superclass declares. An
   * interface that extends one must match too, to become a clue to such classes.
   */
  private boolean mayInherit(ClassShape type) {
    List<String> direct = type.directSupertypes();
    if (direct.size() < 2 || (direct.get(0).startsWith("java.") && !type.isInterface())) {
      return false;
    }
    for (int i = 1; i < direct.size(); i++) {
      if (!selectors.matches(type.supertype(direct.get(i))).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void select(ClassShape type, Selection selection) {
    for (Map.Entry<MethodShape, Match> lambda : wantedLambdas(type).entrySet()) {
      ActiveRule rule = lambda.getValue().active;
      rule.markWoven();
      selection.wrapLambda(lambda.getKey(), "rule " + rule.rule.name);
    }
    List<Match> matches = selectors.matches(type);
    for (MethodShape method : type.methods()) {
      ActiveRule first = null;
      boolean givesBack = false;
      for (Match match : matches) {
        givesBack |= match.leavesOut(type, method);
        warnIfLeftAlone(match, type, method);
        if (method.isWeavable() && match.covers(type, method)) {
          match.active.markWoven();
          first = first == null || match.active.position < first.position ? match.active : first;
        }
      }
      if (first != null || inherited.includes(type, method)) {
        selection.weave(
            method, first == null ? "a subclass's rule" : "rule " + first.rule.name, this);
      } else if (givesBack) {
        selection.weave(method, "sparing what it calls", this);
      }
    }
    for (Match match : matches) {
      selectInherited(type, match, selection);
      if (match.named.name.equals(type.name)) {
        warnIfMissing(type, match);
      }
    }
  }

  private void warnIfLeftAlone(Match match, ClassShape declaring, MethodShape method) {
    String why = method.isWeavable() ? match.whyLeftAlone(declaring, method) : null;
    if (why != null) {
      match.active.markWoven(); // This warning says more than that no class matched.
      events.warnOfNoEffect(
          match.active.rule, declaring.name + "." + method.sourceName + " " + why);
    }
  }

  private void selectInherited(ClassShape type, Match match, Selection selection) {
    for (ClassShape supertype : type.hierarchy()) {
      if (supertype.isJdk()
          || supertype.name.equals(type.name)
          || supertype.isA(match.named.name)) {
        continue;
      }
      for (MethodShape method : supertype.methods()) {
        if (!method.isWeavable() || !method.isInheritable()) {
          continue;
        }
        warnIfLeftAlone(match, supertype, method);
        if (match.covers(supertype, method) || match.leavesOut(supertype, method)) {
          match.active.markWoven();
          inherited.add(supertype, method, selection);
        }
      }
    }
  }

  private void warnIfMissing(ClassShape type, Match match) {
    if (match.pattern.exactType() == null) {
      return;
    }
    Set<String> names = new TreeSet<>();
    for (ClassShape declaring : type.hierarchy()) {
      for (MethodShape method : declaring.methods()) {
        if (!Modifier.isNative(method.access) && match.fits(declaring, method)) {
          return;
        }
        if (declaring.name.equals(type.name)
            && method.sourceName.indexOf('$') < 0
            && names.size() < 20) {
          names.add(
              method.sourceName
                  + (Match.isNamed(match.pattern, method)
                      ? "(" + String.join(", ", method.parameterTypes()) + ")"
                      : ""));
        }
      }
    }
    String text =
        match.pattern
            + " has no effect: "
            + type.name
            + " loaded without such a method; it has "
            + names;
    events.warnOfNoEffect(match.active.rule, text);
  }

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    StackRoom.require(); // If it fails, this call runs unguarded and the next one tries again.
    if (site.method.isSuspending()) {
      return SuspendingCode.adapters().create(site);
    }
    PublisherType publisher = PublisherType.of(site.method);
    return publisher != null ? publisher.adapters.create(site) : new MethodAdapter(site);
  }
}
