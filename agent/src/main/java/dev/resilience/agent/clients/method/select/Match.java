package dev.resilience.agent.clients.method.select;

import dev.resilience.agent.clients.method.select.MethodSelectors.Selector;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.MethodPattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A selector, with the type that it names in the hierarchy of some class. Its questions are about a
 * method that is declared in that hierarchy, when it is called on that class.
 */
public final class Match {
  public final ActiveRule active;
  public final MethodPattern pattern;
  public final ClassShape named;
  private final ClassShape receiver;

  Match(Selector selector, ClassShape named, ClassShape receiver) {
    this.active = selector.rule;
    this.pattern = selector.pattern;
    this.named = named;
    this.receiver = receiver;
  }

  /** Whether the rule guards the method. */
  public boolean covers(ClassShape declaring, MethodShape method) {
    return selects(declaring, method)
        && NotFollowed.whyLeftAlone(active.rule, receiver, method) == null;
  }

  /**
   * Whether the pattern's wildcard fits the method, but never means one that gives something back.
   */
  public boolean leavesOut(ClassShape declaring, MethodShape method) {
    return GivingBack.isLeftOut(pattern, method) && fits(declaring, method);
  }

  /** Why the agent does not guard a method that the rule selects; null for any other method. */
  public @Nullable String whyLeftAlone(ClassShape declaring, MethodShape method) {
    return selects(declaring, method)
        ? NotFollowed.whyLeftAlone(active.rule, receiver, method)
        : null;
  }

  private boolean selects(ClassShape declaring, MethodShape method) {
    return fits(declaring, method)
        && !GivingBack.isLeftOut(pattern, method)
        && !isExcepted(declaring, method);
  }

  private boolean isExcepted(ClassShape declaring, MethodShape method) {
    for (MethodPattern except : active.rule.selector.except(Kinds.METHOD)) {
      for (ClassShape type : receiver.hierarchy()) {
        if (except.matchesType(type.name) && fits(except, type, declaring, method)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether the pattern fits the method, whatever then becomes of it. */
  public boolean fits(ClassShape declaring, MethodShape method) {
    return fits(pattern, named, declaring, method);
  }

  /** Whether the pattern gives the method's name, as its source or its class file has it. */
  public static boolean isNamed(MethodPattern pattern, MethodShape method) {
    return pattern.matchesName(method.sourceName) || pattern.matchesName(method.name);
  }

  private static boolean takesParameters(
      MethodPattern pattern, ClassShape type, MethodShape method) {
    List<String> written = method.sourceParameterTypes();
    if (pattern.matchesParameters(written) || pattern.matchesParameters(method.parameterTypes())) {
      return true;
    }
    // A class file has only the type inside a Kotlin value class, so the count has to be enough.
    return method.name.startsWith(method.sourceName + "-")
        && pattern.listsParameters(written.size())
        && type.methods().stream()
                .filter(other -> other.sourceName.equals(method.sourceName))
                .filter(other -> other.sourceParameterTypes().size() == written.size())
                .count()
            == 1;
  }

  private static boolean fits(
      MethodPattern pattern, ClassShape named, ClassShape declaring, MethodShape method) {
    if (!isNamed(pattern, method)) {
      return false;
    }
    if (named.name.equals(declaring.name)) {
      return takesParameters(pattern, declaring, method);
    }
    for (ClassShape type : named.hierarchy()) {
      for (MethodShape declared : type.methods()) {
        if (method.overrides(declared)
            && (takesParameters(pattern, type, declared)
                || takesParameters(pattern, declaring, method))) {
          return true;
        }
      }
    }
    return false;
  }
}
