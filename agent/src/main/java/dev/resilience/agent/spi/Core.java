package dev.resilience.agent.spi;

/** Finds the guards' side of this package by name, so that no client depends on their classes. */
final class Core {
  static final CallStack.Source STACKS = (CallStack.Source) instance("FrameStacks");

  /** These need the classes that woven code refers to, which a command's JVM does not have. */
  static final class ForWovenCode {
    static final Calls CALLS = (Calls) instance("Drivers");
    static final Stopping STOPPING = (Stopping) instance("ThreadStops");

    private ForWovenCode() {}
  }

  private Core() {}

  private static Object instance(String name) {
    try {
      return Class.forName("dev.resilience.agent.guard.drive.".concat(name))
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
