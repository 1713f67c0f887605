package dev.resilience.agent.boot;

import java.lang.invoke.MethodType;

/**
 * Tells whether this JVM records a training run for an AOT cache. The JVM leaves every changed
 * class out of the recording, and writes none if that is a class which it needs in order to start.
 */
public final class AotTraining {
  public static final boolean IS_RUNNING = isRecording();

  private AotTraining() {}

  /** Whether weaving this class would cost the recording. */
  public static boolean needsUnchanged(String className) {
    return IS_RUNNING
        && (className.startsWith("java.lang.")
            || className.equals("java.net.URL")
            || className.equals("java.net.URLClassLoader"));
  }

  private static boolean isRecording() {
    String version = System.getProperty("java.specification.version");
    try {
      return !Access.isJava8()
          && Integer.parseInt(version) >= 24
          && (boolean)
              Access.lookup()
                  .findStatic(
                      Class.forName("jdk.internal.misc.CDS"),
                      "isDumpingStaticArchive",
                      MethodType.methodType(boolean.class))
                  .invokeExact();
    } catch (Throwable anotherJvm) {
      return false;
    }
  }
}
