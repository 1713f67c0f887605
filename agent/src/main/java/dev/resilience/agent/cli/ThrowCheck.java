package dev.resilience.agent.cli;

import dev.resilience.agent.clients.method.MethodFailures;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import org.jspecify.annotations.Nullable;

/** Finds out from class files whether a method's callers can be given what {@code throw} names. */
final class ThrowCheck {

  private ThrowCheck() {}

  /** Says why the method cannot throw that class, or returns null if it can. */
  static @Nullable String problem(String className, ClassShape declaring, MethodShape method) {
    ClassShape thrown = declaring.neighbour(className);
    if (thrown == null) {
      return "there is no such class";
    }
    String problem = MethodFailures.whyNotThrowable(thrown.withJdkSupertypes(), method);
    if (problem != null) {
      return problem;
    }
    return MethodFailures.CONSTRUCTORS.stream()
            .anyMatch(type -> thrown.canBeMadeWith(type.toMethodDescriptorString()))
        ? null
        : MethodFailures.NO_CONSTRUCTOR;
  }
}
