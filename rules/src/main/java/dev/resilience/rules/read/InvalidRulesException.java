package dev.resilience.rules.read;

import dev.resilience.rules.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A rules file that cannot be used. The message has one line for each problem. */
public final class InvalidRulesException extends Exception {
  private static final long serialVersionUID = 1L;

  private final transient List<Problem> problems;
  private final boolean lackedHeap;

  InvalidRulesException(List<Problem> problems, boolean lackedHeap) {
    super(lines(problems));
    this.lackedHeap = lackedHeap;
    this.problems = Collections.unmodifiableList(new ArrayList<>(problems));
  }

  private static String lines(List<Problem> problems) {
    StringBuilder lines = new StringBuilder();
    for (Problem problem : problems) {
      lines.append(lines.length() == 0 ? "" : "\n").append(problem);
    }
    return lines.toString();
  }

  /** Whether the reading stopped at its limit of heap, so that it might succeed with more. */
  public boolean lackedHeap() {
    return lackedHeap;
  }

  /** The errors, in file order. */
  public List<Problem> problems() {
    return problems;
  }
}
