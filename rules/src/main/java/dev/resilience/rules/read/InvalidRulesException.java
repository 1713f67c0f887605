package dev.resilience.rules.read;

import dev.resilience.rules.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A rules file that cannot be used. The message has one line for each problem. */
public final class InvalidRulesException extends Exception {
  private static final long serialVersionUID = 1L;

  private final transient List<Problem> problems;

  InvalidRulesException(List<Problem> problems) {
    super(lines(problems));
    this.problems = Collections.unmodifiableList(new ArrayList<>(problems));
  }

  private static String lines(List<Problem> problems) {
    StringBuilder lines = new StringBuilder();
    for (Problem problem : problems) {
      lines.append(lines.length() == 0 ? "" : "\n").append(problem);
    }
    return lines.toString();
  }

  /** The errors, in file order. */
  public List<Problem> problems() {
    return problems;
  }
}
