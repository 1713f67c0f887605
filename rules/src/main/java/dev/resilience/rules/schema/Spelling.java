package dev.resilience.rules.schema;

import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.Rule;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;

/** How values and keys are written. */
public final class Spelling {
  private static final String[] TIME_UNITS = {"d", "h", "m", "s", "ms", "us", "ns"};
  private static final long[] NANOS = {
    86_400_000_000_000L, 3_600_000_000_000L, 60_000_000_000L, 1_000_000_000, 1_000_000, 1000, 1
  };
  private static final String[] SIZE_UNITS = {"TB", "GB", "MB", "KB", "B"};
  private static final long[] BYTES = {1L << 40, 1 << 30, 1 << 20, 1 << 10, 1};

  private Spelling() {}

  /** The form in which camelCase, kebab-case, snake_case and all letter cases agree. */
  public static String normal(String word) {
    StringBuilder normal = new StringBuilder(word.length());
    for (int i = 0; i < word.length(); i++) {
      char c = word.charAt(i);
      if (c != '-' && c != '_') {
        normal.append(Character.toLowerCase(c));
      }
    }
    return normal.toString();
  }

  /** A value as it would be written in the file. A Long is a size in bytes. */
  public static String of(Object value) {
    if (value instanceof Duration) {
      return ((Duration) value).isZero()
          ? "0"
          : inLargestUnit(((Duration) value).toNanos(), NANOS, TIME_UNITS);
    }
    if (value instanceof Long) {
      return inLargestUnit((Long) value, BYTES, SIZE_UNITS);
    }
    if (value instanceof Double) {
      return BigDecimal.valueOf((Double) value).stripTrailingZeros().toPlainString();
    }
    if (value == Rule.Mode.FORCED_OPEN) {
      return "forcedOpen";
    }
    boolean lower = value instanceof Enum && !(value instanceof BreakerSettings.WindowType);
    return lower ? value.toString().toLowerCase(Locale.ROOT) : value.toString();
  }

  private static String inLargestUnit(long amount, long[] sizes, String[] units) {
    int unit = 0;
    while (amount % sizes[unit] != 0) {
      unit++;
    }
    return amount / sizes[unit] + units[unit];
  }

  /** The text in double quotes and on one line, as both JSON and YAML read it. */
  public static String quoted(String text) {
    return '"' + oneLine(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  /** The text with its control characters escaped, so that it stays on one line of a log. */
  public static String oneLine(String text) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c) || c == 0x2028 || c == 0x2029) {
        line.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
      } else {
        line.append(c);
      }
    }
    return line.toString();
  }
}
