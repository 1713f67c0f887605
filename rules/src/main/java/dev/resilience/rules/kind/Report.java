package dev.resilience.rules.kind;

import dev.resilience.rules.schema.Setting;

/** Takes what a kind finds wrong with a rule, and knows the place in the file that it is about. */
public interface Report {
  void error(String message);

  void warn(String message);

  /** Returns a report about one of the rule's keys. */
  Report at(Setting<?> setting);
}
