package dev.resilience.agent.cli;

import dev.resilience.agent.boot.AgentJar;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "attach",
    description = "Protects a running JVM, or moves a protected one to another rules file.")
final class Attach extends AgentCommand {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "The rules file. Default: RESILIENCE_RULES, else rules.yml here, else beside the jar,"
              + " else where the application would look.")
  private @Nullable Path file;

  @Override
  boolean attaches() {
    return true;
  }

  /** An absolute path, after a question mark if it is only a default. */
  @Override
  String details() {
    if (file != null) {
      return file.toAbsolutePath().toString();
    }
    Path found = AgentJar.defaultRulesFile();
    return "?" + (Files.exists(found) ? found.toAbsolutePath() : "");
  }
}
