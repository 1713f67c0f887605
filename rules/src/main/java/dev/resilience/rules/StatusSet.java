package dev.resilience.rules;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;

/** A set of HTTP statuses. */
public final class StatusSet {
  private final BitSet statuses = new BitSet();

  private StatusSet() {}

  /**
   * Reads entries like {@code 503}, {@code 5xx} and {@code 500-599}, or throws an
   * IllegalArgumentException.
   */
  public static StatusSet of(List<String> entries) {
    StatusSet set = new StatusSet();
    for (String entry : entries) {
      String text = entry.trim().toLowerCase(Locale.ROOT);
      if (text.length() == 3 && text.endsWith("xx")) {
        text = text.charAt(0) + "00-" + text.charAt(0) + "99";
      }
      int dash = text.indexOf('-');
      int from = status(dash < 0 ? text : text.substring(0, dash));
      int to = status(text.substring(dash + 1));
      if (from < 100 || to < from || to > 599) {
        throw new IllegalArgumentException("write a status from 100 to 599 as 503, 5xx or 500-599");
      }
      set.statuses.set(from, to + 1);
    }
    return set;
  }

  private static int status(String text) {
    try {
      return Integer.parseInt(text.trim());
    } catch (NumberFormatException notAStatus) {
      return -1;
    }
  }

  public boolean contains(int status) {
    return status >= 0 && statuses.get(status);
  }

  @Override
  public String toString() {
    List<String> ranges = new ArrayList<>();
    int from = statuses.nextSetBit(0);
    while (from >= 0) {
      int end = statuses.nextClearBit(from);
      ranges.add(end - from == 1 ? Integer.toString(from) : from + "-" + (end - 1));
      from = statuses.nextSetBit(end);
    }
    return ranges.toString();
  }
}
