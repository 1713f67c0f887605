package dev.resilience.rules.read;

import dev.resilience.rules.schema.Setting;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reads numbers, durations and sizes. Bad text is an IllegalArgumentException that does not quote
 * it.
 */
final class Quantities {
  private static final int LONGEST = 40;

  private Quantities() {}

  static @Nullable Boolean truth(String text) {
    switch (text.trim().toLowerCase(Locale.ROOT)) {
      case "true":
      case "yes":
      case "on":
        return true;
      case "false":
      case "no":
      case "off":
        return false;
      default:
        return null;
    }
  }

  /** Digits with an optional sign and point, or null. No exponent, which could be made enormous. */
  static @Nullable BigDecimal decimal(String text) {
    int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
    if (text.length() > LONGEST || digitsEnd(text, start) < text.length()) {
      return null;
    }
    try {
      return new BigDecimal(text.replace("_", ""));
    } catch (NumberFormatException notANumber) {
      return null;
    }
  }

  static int count(Setting<?> setting, String text) {
    double number = number(setting, text);
    if (text.indexOf('.') >= 0) {
      throw unexpected(setting);
    }
    return (int) number;
  }

  static double number(Setting<?> setting, String text) {
    return inRange(setting, required(setting, text).doubleValue());
  }

  static double percent(Setting<?> setting, String text) {
    if (text.endsWith("%")) {
      return number(setting, text.substring(0, text.length() - 1).trim());
    }
    double bare = required(setting, text).doubleValue();
    if (bare > 0 && bare < 1) {
      throw new IllegalArgumentException(
          "a bare number between 0 and 1 is ambiguous; add a percent sign, as in 50% or 0.5%");
    }
    return inRange(setting, bare);
  }

  static Duration duration(Setting<?> setting, String text) {
    BigDecimal bare = decimal(text);
    if (bare != null && bare.signum() != 0) {
      throw new IllegalArgumentException(
          "a bare number is ambiguous; add a unit, as in 500ms or 30s");
    }
    if (text.isEmpty() || text.length() > LONGEST) {
      throw unexpected(setting);
    }
    String lower = text.toLowerCase(Locale.ROOT);
    BigDecimal nanos =
        bare != null
            ? bare
            : lower.startsWith("p") ? isoNanos(setting, text) : nanos(setting, lower);
    inRange(setting, nanos.doubleValue() / 1e6);
    return Duration.ofNanos(nanos.longValue());
  }

  private static BigDecimal isoNanos(Setting<?> setting, String text) {
    try {
      return BigDecimal.valueOf(Duration.parse(text).toNanos());
    } catch (DateTimeParseException | ArithmeticException notADuration) {
      throw unexpected(setting);
    }
  }

  /** Adds up amounts with units, as in {@code 1m30s}. */
  private static BigDecimal nanos(Setting<?> setting, String text) {
    BigDecimal total = BigDecimal.ZERO;
    int at = 0;
    while (at < text.length()) {
      int unit = digitsEnd(text, at);
      BigDecimal amount = required(setting, text.substring(at, unit));
      at = unit;
      while (at < text.length() && !isInNumber(text.charAt(at))) {
        at++;
      }
      total =
          total.add(amount.multiply(BigDecimal.valueOf(nanosIn(text.substring(unit, at).trim()))));
    }
    return total;
  }

  private static long nanosIn(String unit) {
    switch (unit) {
      case "ns":
        return 1;
      case "us":
        return 1000;
      case "ms":
      case "millis":
      case "millisecond":
      case "milliseconds":
        return 1_000_000;
      case "s":
      case "sec":
      case "secs":
      case "second":
      case "seconds":
        return 1_000_000_000;
      case "m":
      case "min":
      case "mins":
      case "minute":
      case "minutes":
        return 60_000_000_000L;
      case "h":
      case "hour":
      case "hours":
        return 3_600_000_000_000L;
      case "d":
      case "day":
      case "days":
        return 86_400_000_000_000L;
      default:
        throw new IllegalArgumentException(
            "write a number with a point for decimals and a unit (ms, s, m, h or d), as in 1.5s");
    }
  }

  static long size(Setting<?> setting, String text) {
    int end = digitsEnd(text, 0);
    String unit = text.substring(end).trim().toLowerCase(Locale.ROOT).replace("ib", "b");
    int power = Arrays.asList("b", "kb", "mb", "gb", "tb").indexOf(unit);
    if (power < 0) {
      throw new IllegalArgumentException("write a size with a unit (B, KB, MB or GB), as in 100MB");
    }
    return (long)
        inRange(
            setting,
            required(setting, text.substring(0, end)).doubleValue()
                * (double) (1L << (10 * power)));
  }

  private static int digitsEnd(String text, int from) {
    int end = from;
    while (end < text.length() && isInNumber(text.charAt(end))) {
      end++;
    }
    return end;
  }

  private static boolean isInNumber(char c) {
    return (c >= '0' && c <= '9') || c == '.' || c == '_';
  }

  private static BigDecimal required(Setting<?> setting, String text) {
    BigDecimal number = decimal(text);
    if (number == null) {
      throw unexpected(setting);
    }
    return number;
  }

  private static double inRange(Setting<?> setting, double number) {
    if (!setting.allows(number)) {
      throw unexpected(setting);
    }
    return number;
  }

  static IllegalArgumentException unexpected(Setting<?> setting) {
    return new IllegalArgumentException("expected " + setting.expected());
  }
}
