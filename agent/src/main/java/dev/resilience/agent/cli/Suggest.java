package dev.resilience.agent.cli;

import picocli.CommandLine.Command;

@Command(
    name = "suggest",
    description = "Prints a running JVM's rules, sized from the traffic seen so far.")
final class Suggest extends AgentCommand {
  @Override
  boolean attaches() {
    return false;
  }
}
