package dev.resilience.agent.clients.results;

import dev.resilience.agent.clients.results.futures.Futures;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.rules.Rule;

/** The list of result types that the agent follows, by a method's declared return type. */
public final class ResultTypes {
  private ResultTypes() {}

  /** Whether the method returns a future of a type that the agent can make too. */
  public static boolean returnsFuture(MethodShape method) {
    return Futures.canMake(method.returnType());
  }

  /** Whether the method returns any other class of future, which the agent can only watch. */
  public static boolean returnsOwnFuture(ClassShape declaring, MethodShape method) {
    String returned = method.returnType();
    if (returned.indexOf('.') < 0
        || returned.endsWith("[]")
        || (returned.startsWith("java.") && !returned.startsWith("java.util.concurrent."))
        || include(method)) {
      return false;
    }
    for (ClassShape type : declaring.supertype(returned).hierarchy()) {
      if (Futures.canMake(type.name)
          || type.name.matches(
              "java\\.util\\.concurrent\\.(\\w*Future|Recursive\\w+|CountedCompleter)")) {
        return true;
      }
    }
    return false;
  }

  /** Only a rule that can change a call's outcome needs a future of the agent's. */
  public static boolean needsFutureOfOurs(Rule rule) {
    return rule.timeout != null
        || rule.retry != null
        || rule.hedge != null
        || !rule.fallback.isEmpty();
  }

  /** Whether the method's outcome comes later, in a form that can carry any failure or answer. */
  public static boolean include(MethodShape method) {
    return returnsFuture(method) || PublisherType.of(method) != null || method.isSuspending();
  }
}
