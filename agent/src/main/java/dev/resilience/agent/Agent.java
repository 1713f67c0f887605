package dev.resilience.agent;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Hooks;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** Starts the agent, once, in a JVM where it belongs. */
public final class Agent {
  /** Guarded by the class's monitor. */
  private static @Nullable Protection running;

  private Agent() {}

  /** Is called by the launcher, in the isolated loader. */
  public static synchronized void premain(
      @Nullable String optionText, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    if (isJdkTool() || isOwnCommandLine()) {
      return;
    }
    if (running != null) {
      running.warn("the agent is already running in this JVM, so this second start does nothing");
      return;
    }
    Access.obtain(instrumentation);
    Hooks.define();
    Options options = Options.parse(optionText);
    running = new Protection(instrumentation, options.rulesFile);
    if (!running.start(options.strict)) {
      System.exit(1);
    }
  }

  /** {@code JAVA_TOOL_OPTIONS} also reaches jcmd, keytool, javac and their like. */
  private static boolean isJdkTool() {
    String command = System.getProperty("sun.java.command", "");
    return command.startsWith("jdk.")
        || command.startsWith("java.base/")
        || command.startsWith("sun.tools.")
        || command.startsWith("sun.security.tools.")
        || command.startsWith("com.sun.tools.");
  }

  /** The class path comes before an agent's jar, so this also knows another copy of the jar. */
  private static boolean isOwnCommandLine() throws IOException {
    String command = System.getProperty("sun.java.command", "");
    String classPath = System.getProperty("java.class.path", "");
    return !classPath.isEmpty()
        && command.startsWith(classPath)
        && new File(classPath).getCanonicalFile().equals(Options.jar().toFile().getCanonicalFile());
  }
}
