package dev.resilience.agent.control;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Lays out the tables of the commands. */
final class Columns {
  private Columns() {}

  /** Returns a line for each row, with two spaces or more between its cells. */
  static List<String> align(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        line.append(String.format("%-" + widths[column] + "s  ", row.get(column)));
      }
      lines.add(line.toString().trim());
    }
    return lines;
  }
}
