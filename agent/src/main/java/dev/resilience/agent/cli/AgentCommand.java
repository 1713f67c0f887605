package dev.resilience.agent.cli;

import dev.resilience.agent.boot.AgentJar;
import dev.resilience.agent.control.Answer;
import dev.resilience.agent.control.Mailbox;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A command that puts one question, named as it is, to the agent in a running JVM. */
@SuppressWarnings("NullAway.Init")
abstract class AgentCommand implements Subcommand {
  /** An agent looks for questions at least every second and a half. */
  private static final long NO_AGENT_SECONDS = 4;

  private static final long BUSY_AGENT_SECONDS = 60;

  @Spec private CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "PID",
      description = "The JVM's process id, as jps -l shows it.")
  private String pid;

  /** Returns the text of a question that changes the JVM, and so needs an attach; else null. */
  @Nullable String detailsToAttachWith() {
    return null;
  }

  /** Names the form that the answer is to have. It is empty for the usual text. */
  String format() {
    return "";
  }

  @Override
  public void run(PrintWriter out, PrintWriter err) throws Failure, IOException {
    if (!pid.matches(
        "0*[1-9]\\d{0,17}")) { // To kill(2), 0 and less mean whole groups of processes.
      throw new ParameterException(
          spec.commandLine(), "PID must be a process id; jps -l lists the JVMs");
    }
    RunningJvm jvm = new RunningJvm(Long.parseLong(pid));
    Mailbox mailbox = jvm.mailbox();
    String question = UUID.randomUUID() + "." + spec.name();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> mailbox.forget(question)));
    String details = detailsToAttachWith();
    mailbox.ask(question, details == null ? format() : details);
    if (details != null) {
      try {
        jvm.loadAgent(AgentJar.path(), question);
      } catch (Failure failure) {
        // JDK 8 and later JDKs misread each other's word for success, so the answer decides.
        if (mailbox.answerTo(question) == null) {
          throw failure;
        }
      }
      if (mailbox.answerTo(question) == null) {
        throw noAnswer("; see that process's standard error");
      }
    }
    Answer answer = await(jvm, mailbox, question);
    if (!answer.ok) {
      throw new Failure(answer.text);
    }
    out.print(answer.text);
  }

  private Answer await(RunningJvm jvm, Mailbox mailbox, String question)
      throws Failure, IOException {
    boolean known = jvm.showsAgentThread();
    long start = System.nanoTime();
    while (true) {
      Answer answer = mailbox.answerTo(question);
      if (answer != null) {
        return answer;
      }
      long waited = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
      if (waited >= NO_AGENT_SECONDS && !known && mailbox.isWaiting(question)) {
        String attach = Main.NAME + " attach " + pid + " rules.yml";
        throw new Failure("no agent answers in process " + pid + "; to start one: " + attach);
      }
      if (waited >= BUSY_AGENT_SECONDS) {
        throw noAnswer(" in " + waited + "s; the JVM may be stuck, or /tmp full");
      }
      LockSupport.parkNanos(10_000_000);
    }
  }

  private Failure noAnswer(String advice) {
    return new Failure("the agent in process " + pid + " gave no answer" + advice);
  }
}
