package dev.resilience.agent;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.AgentJar;
import dev.resilience.agent.boot.Hooks;
import dev.resilience.agent.control.Answer;
import dev.resilience.agent.control.Mailbox;
import dev.resilience.rules.read.InvalidRulesException;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.InvalidPathException;
import org.jspecify.annotations.Nullable;

/** Starts and stops the agent in a JVM where it belongs. At most one runs at a time. */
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
    prepare(instrumentation);
    Options options = Options.parse(optionText);
    running = new Protection(instrumentation, options.rulesFile);
    if (!running.start(options.strict)) {
      System.exit(1);
    }
  }

  /**
   * Is called by the launcher with the name of our command's question. Other tools, such as jcmd,
   * give what {@code -javaagent} takes, and find the outcome in the log.
   */
  public static synchronized void agentmain(
      @Nullable String argument, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    prepare(instrumentation);
    if (argument != null && argument.matches("[0-9a-f-]{36}\\.attach")) {
      Mailbox.ofThisJvm().answer(argument, file -> attach(file, instrumentation));
    } else if (argument != null && argument.matches("[0-9a-f-]{36}\\.detach")) {
      Mailbox.ofThisJvm().answer(argument, nothing -> detach());
    } else {
      attach(Options.parse(argument).rulesFile, instrumentation);
    }
  }

  private static void prepare(Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    Access.obtain(instrumentation);
    Hooks.define();
  }

  /** A question mark before the path marks a default, which never displaces rules in force. */
  private static Answer attach(String given, Instrumentation instrumentation) {
    boolean isDefault = given.startsWith("?");
    if (running != null && isDefault && running.hasRules()) {
      return Answer.ok("already " + running.state());
    }
    String path = isDefault ? given.substring(1) : given;
    try {
      String file = path.isEmpty() ? AgentJar.defaultRules() : path;
      if (running == null) {
        Protection attached = new Protection(instrumentation, file);
        attached.attach();
        running = attached;
      } else {
        running.moveTo(file);
      }
      return Answer.ok(running.state());
    } catch (InvalidRulesException | InvalidPathException refused) {
      return Answer.failed(
          refused.getMessage()
              + (running == null
                  ? "\nnot attached; the application is unchanged"
                  : "\nthe agent goes on as it was"));
    }
  }

  private static Answer detach() {
    if (running == null) {
      return Answer.failed("no agent is running in that JVM");
    }
    running.stop();
    running = null;
    return Answer.ok("detached; the application's classes are its own again\n");
  }

  /** {@code JAVA_TOOL_OPTIONS} also reaches jcmd, keytool, javac and their like. */
  private static boolean isJdkTool() {
    String command = System.getProperty("sun.java.command", "");
    if (command.startsWith("jdk.compiler/com.sun.tools.javac.launcher.")) {
      return false; // An application, run from its source file.
    }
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
        && new File(classPath)
            .getCanonicalFile()
            .equals(AgentJar.path().toFile().getCanonicalFile());
  }
}
