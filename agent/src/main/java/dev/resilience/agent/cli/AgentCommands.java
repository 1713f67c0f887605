package dev.resilience.agent.cli;

import dev.resilience.agent.boot.AgentJar;
import dev.resilience.agent.source.RulesUrl;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that the agent in a running JVM answers. */
final class AgentCommands {
  private AgentCommands() {}

  @Command(
      name = "attach",
      description = "Protects a running JVM, or moves a protected one to another rules file.")
  static final class Attach extends AgentCommand {
    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "FILE",
        description =
            "The rules file or URL. Default: RESILIENCE_RULES, else rules.yml here, else beside the jar,"
                + " else where the application would look.")
    private @Nullable String file;

    /** The details are an absolute path, after a question mark if it is only a default. */
    @Override
    String detailsToAttachWith() {
      if (file != null) {
        return absolute(file);
      }
      String found = AgentJar.defaultRules();
      return "?" + (RulesUrl.isUrl(found) || Files.exists(Paths.get(found)) ? absolute(found) : "");
    }

    private static String absolute(String location) {
      return RulesUrl.isUrl(location) ? location : Paths.get(location).toAbsolutePath().toString();
    }
  }

  @Command(
      name = "status",
      description =
          "Shows which of a running JVM's dependencies are in trouble, and what its rules do.")
  static final class Status extends Report {}

  @Command(
      name = "discover",
      description =
          "Lists every host and port that a running JVM talks to, with its callers and the rule"
              + " that covers it, and prints rules for the rest.")
  static final class Discover extends Report {}

  /** A command whose answer a program can read too. */
  abstract static class Report extends AgentCommand {
    @Option(names = "--json", description = "Prints one JSON object in place of the table.")
    private boolean json;

    @Override
    String format() {
      return json ? "json" : "";
    }
  }

  @Command(
      name = "suggest",
      description = "Prints a running JVM's rules, sized from the traffic seen so far.")
  static final class Suggest extends AgentCommand {}

  @Command(
      name = "detach",
      description = "Stops the agent in a running JVM, and restores its classes.")
  static final class Detach extends AgentCommand {
    @Override
    String detailsToAttachWith() {
      return "";
    }
  }
}
