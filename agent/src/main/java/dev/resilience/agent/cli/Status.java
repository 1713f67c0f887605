package dev.resilience.agent.cli;

import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Prints a table of a running JVM's guards: state, rates, latency, rejections.")
final class Status extends AgentCommand {
  @Override
  boolean attaches() {
    return false;
  }
}
