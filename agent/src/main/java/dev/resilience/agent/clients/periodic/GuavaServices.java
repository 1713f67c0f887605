package dev.resilience.agent.clients.periodic;

import dev.resilience.agent.clients.Implementations;
import dev.resilience.agent.weave.Pointcut;

/**
 * Selects the iterations of Guava's scheduled services. Guava shuts a service down for good as soon
 * as one throws, so the agent's exception has to end inside the application's own method.
 */
final class GuavaServices {
  private static final String SERVICE =
      "com.google.common.util.concurrent.AbstractScheduledService";
  private static final String ITERATION = "runOneIteration";

  private GuavaServices() {}

  static Pointcut pointcut() {
    return new Implementations("Guava's scheduled services")
        .add(
            SERVICE,
            site -> PeriodicTasks.oneRun(site, service -> isCalledByGuava()),
            ITERATION + "()")
        .foundBy(ITERATION);
  }

  /** Any other caller, such as a subclass, has to see the exception. */
  private static boolean isCalledByGuava() {
    StackTraceElement[] trace = new Throwable().getStackTrace();
    for (int i = 0; i + 1 < trace.length; i++) {
      if (trace[i].getMethodName().equals(ITERATION)) {
        return trace[i + 1].getClassName().startsWith(SERVICE);
      }
    }
    return false;
  }
}
