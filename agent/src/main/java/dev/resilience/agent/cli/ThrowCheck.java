package dev.resilience.agent.cli;

import dev.resilience.agent.clients.method.MethodFailures;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds out from class files whether a method's callers can be given what {@code throw} names. */
final class ThrowCheck {
  /** This bound ends a chain of superclasses that loops, as one in damaged files may. */
  private static final int MAX_SUPERCLASSES = 100;

  private ThrowCheck() {}

  /** Says why the method cannot throw that class, or returns null if it can. */
  static @Nullable String problem(String className, ClassShape declaring, MethodShape method) {
    ClassShape thrown = declaring.neighbour(className);
    if (thrown == null) {
      return "there is no such class";
    }
    String problem = MethodFailures.whyNotThrowable(lineage(thrown), method);
    if (problem != null) {
      return problem;
    }
    return MethodFailures.CONSTRUCTORS.stream()
            .anyMatch(type -> thrown.canBeMadeWith(type.toMethodDescriptorString()))
        ? null
        : MethodFailures.NO_CONSTRUCTOR;
  }

  /** A shape that has read its class file names its superclass first, even in the JDK. */
  private static List<String> lineage(ClassShape thrown) {
    List<String> names = new ArrayList<>();
    for (ClassShape type = thrown; type != null && names.size() < MAX_SUPERCLASSES; ) {
      names.add(type.name);
      List<String> supertypes = type.directSupertypes();
      type = supertypes.isEmpty() ? null : type.neighbour(supertypes.get(0));
    }
    return names;
  }
}
