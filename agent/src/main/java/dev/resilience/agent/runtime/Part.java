package dev.resilience.agent.runtime;

import dev.resilience.rules.RulesFile;

/**
 * Something that follows the rules file and ends with the agent. It is made at every start, so it
 * loads and starts nothing until a file asks for it. Its methods are called one at a time.
 */
public interface Part {
  /**
   * Is called for each good file, once its rules are in the rulebook and before classes are woven.
   */
  void configure(RulesFile rules);

  /** At a detach and at the JVM's exit, while the log still works. Ends its threads, promptly. */
  void close();
}
