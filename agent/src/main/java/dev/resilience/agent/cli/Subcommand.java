package dev.resilience.agent.cli;

import dev.resilience.rules.read.InvalidRulesException;
import java.io.IOException;
import java.io.PrintWriter;

/** One command. Its class has picocli's annotations, and a line in {@link Main}. */
interface Subcommand {
  /** Returning means exit status 0, and throwing 1. Results go to out, and remarks to err. */
  void run(PrintWriter out, PrintWriter err) throws Failure, InvalidRulesException, IOException;
}
