package dev.resilience.it.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The size of a run, and one table of its figures. */
public final class Bench {
  /** False in the miniature run, whose figures mean nothing. */
  public static final boolean FULL = Boolean.getBoolean("bench");

  private final List<String> lines = new ArrayList<>();

  /** Starts a Markdown table. */
  public Bench(String title, String... columns) {
    lines.add("\n## " + title + "\n");
    row((Object[]) columns);
    lines.add("|---".repeat(columns.length) + "|");
  }

  public static <T> T size(T full, T miniature) {
    return FULL ? full : miniature;
  }

  public static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  /** A measured ratio beside the one that it should not exceed. */
  public static String against(double ratio, double target) {
    return format("%.3f (target %.3f: %s)", ratio, target, ratio <= target ? "met" : "MISSED");
  }

  /** A measured ratio beside the one that it should reach. */
  public static String atLeast(double ratio, double target) {
    return format("%.3f (target %.3f: %s)", ratio, target, ratio >= target ? "met" : "MISSED");
  }

  public void row(Object... cells) {
    StringBuilder line = new StringBuilder("|");
    for (Object cell : cells) {
      line.append(' ').append(cell).append(" |");
    }
    lines.add(line.toString());
  }

  public void print() {
    if (FULL) {
      System.out.println(String.join("\n", lines));
    }
  }
}
