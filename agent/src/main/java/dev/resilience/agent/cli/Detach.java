package dev.resilience.agent.cli;

import picocli.CommandLine.Command;

@Command(
    name = "detach",
    description = "Stops the agent in a running JVM, and restores its classes.")
final class Detach extends AgentCommand {
  @Override
  boolean attaches() {
    return true;
  }
}
