package dev.resilience.agent.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.resilience.agent.control.Mailbox;
import dev.resilience.agent.runtime.Causes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.bytebuddy.agent.ByteBuddyAgent;

/**
 * The process that a command is about. Attaching sends it SIGQUIT, which ends nearly anything but a
 * JVM, so it is looked at closely first: through /proc where there is one.
 */
final class RunningJvm {
  private static final Path OWN_STATUS = Paths.get("/proc/self/status");
  private static final long SIGQUIT_BIT = 1 << 2;
  private static final String INSTEAD =
      "Start it with -javaagent:resilience-agent.jar=rules.yml instead.";

  private final long pid;
  private final Path proc;

  /** This is the text of /proc/PID/status. It is empty on other systems. */
  private final String status;

  RunningJvm(long pid) throws Failure, IOException {
    this.pid = pid;
    proc = Paths.get("/proc/" + pid);
    status = text(proc.resolve("status"));
    if (!Files.exists(OWN_STATUS)) {
      return;
    }
    if (status.isEmpty() || field(status, "State", 0).equals("Z")) {
      throw new Failure("there is no process " + pid + "; jps -l lists the JVMs");
    }
    if (!field(status, "Tgid", 0).equals(String.valueOf(pid))) {
      throw new Failure(pid + " is a thread; its process is " + field(status, "Tgid", 0));
    }
    if (!field(status, "Uid", 1).equals(field(text(OWN_STATUS), "Uid", 1))) {
      String owner = Files.getOwner(proc).getName();
      throw failure(
          "belongs to another user; run this as that user: sudo -u "
              + owner
              + " "
              + Main.NAME
              + " ...");
    }
    if (isInspectable() && !mentions("maps", "/libjvm.so")) {
      throw failure("(" + field(status, "Name", 0) + ") is not a JVM; jps -l lists the JVMs");
    }
    if (field(status, "State", 0).equalsIgnoreCase("T")) {
      throw failure("is suspended; kill -CONT " + pid + " lets it go on");
    }
  }

  private Failure failure(String problem) {
    return new Failure("process " + pid + " " + problem);
  }

  /** Returns one word of a line of a status, or nothing. An index below 0 means the last word. */
  private static String field(String status, String name, int index) {
    Matcher line = Pattern.compile("(?dm)^" + name + ":(.*)").matcher(status);
    if (!line.find()) {
      return "";
    }
    String[] words = line.group(1).trim().split("\\s+", -1);
    return words[index < 0 ? words.length - 1 : index];
  }

  private static String text(Path file) {
    try {
      return new String(Files.readAllBytes(file), ISO_8859_1);
    } catch (IOException unreadable) {
      return "";
    }
  }

  private boolean mentions(String file, String words) {
    return text(proc.resolve(file)).contains(words);
  }

  /** Linux hides a process that has capabilities even from its own user. */
  private boolean isInspectable() {
    return Files.isDirectory(proc.resolve("root"));
  }

  /** In a container, or with systemd's PrivateTmp, a process sees files of its own. */
  private Path root() {
    return isInspectable() ? proc.resolve("root") : Paths.get("/");
  }

  private String ownPid() {
    return status.contains("\nNSpid:") ? field(status, "NSpid", -1) : String.valueOf(pid);
  }

  Mailbox mailbox() {
    return new Mailbox(root(), ownPid());
  }

  /** Looks for the agent's thread. It may miss one, since not every JVM tells Linux their names. */
  boolean showsAgentThread() {
    File[] threads = proc.resolve("task").toFile().listFiles();
    for (File thread : threads == null ? new File[0] : threads) {
      if (text(thread.toPath().resolve("comm")).startsWith("resilience-ask")) {
        return true;
      }
    }
    return false;
  }

  /** Returns once the agent's {@code agentmain} has. */
  void loadAgent(Path jar, String argument) throws Failure {
    ByteBuddyAgent.AttachmentProvider.Accessor attach =
        ByteBuddyAgent.AttachmentProvider.DEFAULT.attempt();
    if (!attach.isAvailable()) {
      throw new Failure(
          "this java has no attach API; run the command with a JDK's java. The application itself may run on a JRE.");
    }
    if (isInspectable()) {
      requireAttachable(jar);
    } else if (!isListed(attach.getVirtualMachineType())) {
      throw failure(
          "is not a JVM that this user can attach to; jps -l lists those. Run this as the application's user.");
    }
    try {
      ByteBuddyAgent.attach(jar.toFile(), String.valueOf(pid), argument);
    } catch (IllegalStateException wrapped) {
      List<Throwable> causes = Causes.of(wrapped);
      String reason = String.valueOf(causes.get(causes.size() - 1).getMessage()).trim();
      throw new Failure("cannot attach to process " + pid + ": " + reason + "\n" + INSTEAD);
    }
  }

  private void requireAttachable(Path jar) throws Failure {
    boolean listening = Files.exists(root().resolve("tmp/.java_pid" + ownPid()));
    String disabled = "-XX:+DisableAttachMechanism";
    if (!listening && (mentions("cmdline", disabled) || mentions("environ", disabled))) {
      throw new Failure(
          "attach is disabled in process " + pid + ", by " + disabled + ". " + INSTEAD);
    }
    if (!listening && (Long.parseUnsignedLong(field(status, "SigCgt", 0), 16) & SIGQUIT_BIT) == 0) {
      throw failure(
          "would not survive the signal that attaching sends: it is still starting, or runs with -Xrs and has lost its socket in /tmp. "
              + INSTEAD);
    }
    if (!Files.exists(Paths.get(root() + jar.toString()))) {
      throw failure(
          "cannot see "
              + jar
              + "; run the command inside its container, with the jar in a folder that both see");
    }
  }

  private boolean isListed(Class<?> virtualMachine) throws Failure {
    try {
      for (Object jvm : (List<?>) virtualMachine.getMethod("list").invoke(null)) {
        Class<?> descriptor = jvm.getClass();
        while (descriptor.getSuperclass() != Object.class) {
          descriptor = descriptor.getSuperclass(); // The subclasses are not exported.
        }
        if (String.valueOf(pid).equals(descriptor.getMethod("id").invoke(jvm))) {
          return true;
        }
      }
      return false;
    } catch (ReflectiveOperationException problem) {
      throw new Failure("cannot list the JVMs, to make sure that " + pid + " is one: " + problem);
    }
  }
}
