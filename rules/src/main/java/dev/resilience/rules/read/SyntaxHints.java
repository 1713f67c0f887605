package dev.resilience.rules.read;

import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/**
 * Words a YAML syntax error for its likely cause. It never shows the line, which may hold a secret.
 */
public final class SyntaxHints {
  static final String NO_TAGS =
      "YAML tags are not supported; put text that starts with '!' in quotes";

  private SyntaxHints() {}

  /** Explains SnakeYAML's complaint about a tab or a backtick, and returns null for any other. */
  public static @Nullable String forStrayCharacter(String problem) {
    if (problem.contains("TAB")) {
      return "YAML does not allow a tab here; indent with spaces";
    }
    return problem.startsWith("found character '`'")
        ? "YAML does not allow a ` here; remove Markdown's ``` lines, or put the value in quotes"
        : null;
  }

  static InvalidRulesException explain(MarkedYAMLException error, String text, Problems problems) {
    Mark mark = error.getProblemMark();
    String problem = String.valueOf(error.getProblem());
    String context = String.valueOf(error.getContext());
    Mark start = error.getContextMark() == null ? mark : error.getContextMark();
    int at = offset(text, mark);
    String before = text.substring(text.lastIndexOf('\n', at - 1) + 1, at);
    if (problem.contains("undefined alias") || context.contains("an alias")) {
      return problems.refusal(
          Place.of(start),
          "YAML reads a leading * as an alias, and no anchor has this name; put a pattern in quotes, as in \"*\"");
    }
    if (context.contains("quoted scalar") && !problem.contains("escape")) {
      return problems.refusal(Place.of(start), "this quote is never closed");
    }
    String stray = forStrayCharacter(problem);
    String message;
    if (stray != null) {
      message = stray;
    } else if (problem.contains("tag")) {
      message = NO_TAGS;
    } else if (before.endsWith("$") && text.startsWith("{", at)) {
      message = "inside { } or [ ], put a ${...} value in quotes";
    } else if (context.contains("double-quoted")) {
      message = "a backslash starts an escape inside double quotes; use single quotes";
    } else if (context.contains("simple key")) {
      int from = offset(text, start);
      int space = text.indexOf(NoBreakSpace.CHARACTER, from);
      boolean pasted = space >= 0 && text.lastIndexOf('\n', space) < from;
      return problems.refusal(
          Place.of(start),
          pasted ? NoBreakSpace.RETYPE : "a key needs a colon and a space after it");
    } else if (context.contains("flow")) {
      message =
          "the { or [ on line "
              + (start.getLine() + 1)
              + " is not closed, or a value in it needs quotes";
    } else if (context.contains("block") || problem.contains("not allowed here")) {
      message =
          "this does not line up; check the indentation, that each colon has a space after it, and that text with ': ' or brackets is in quotes";
    } else {
      message = "this is not valid YAML: " + problem;
    }
    return problems.refusal(Place.of(mark), message);
  }

  private static int offset(String text, Mark mark) {
    return text.offsetByCodePoints(
        0, Math.min(mark.getIndex(), text.codePointCount(0, text.length())));
  }

  static Place placeOf(String text, int at) {
    int line = 1;
    for (int i = 0; i < at; i++) {
      line += text.charAt(i) == '\n' ? 1 : 0;
    }
    return new Place(line, at - text.lastIndexOf('\n', at - 1));
  }
}
