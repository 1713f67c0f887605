package dev.resilience.rules.importer;

import dev.resilience.rules.JavaNames;
import dev.resilience.rules.schema.Spelling;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One key and its value. A list is one value with commas, so a later list replaces it whole. */
final class Property {
  private static final Pattern WHOLE = Pattern.compile("[+-]?[0-9]{1,18}");
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?([0-9]{1,18}(\\.[0-9]{0,18})?|\\.[0-9]{1,18})");
  private static final Pattern WITH_UNIT = Pattern.compile("([+-]?[0-9]{1,18})(ns|us|ms|s|m|h|d|)");
  private static final List<String> UNITS = Arrays.asList("ns", "us", "ms", "", "s", "m", "h", "d");
  private static final List<ChronoUnit> LENGTHS =
      Collections.unmodifiableList(
          Arrays.asList(
              ChronoUnit.NANOS,
              ChronoUnit.MICROS,
              ChronoUnit.MILLIS,
              ChronoUnit.MILLIS,
              ChronoUnit.SECONDS,
              ChronoUnit.MINUTES,
              ChronoUnit.HOURS,
              ChronoUnit.DAYS));

  final String key;
  final String value;
  final String place;

  Property(String key, String value, String place) {
    this.key = key;
    this.value = value.trim();
    this.place = place;
  }

  /** The key's parts. As in Spring, dots inside square brackets separate nothing. */
  List<String> path() {
    List<String> parts = new ArrayList<>();
    Matcher part = Pattern.compile("\\[([^\\]\\[]*)\\]|[^.\\[]+").matcher(key);
    while (part.find()) {
      parts.add(part.group(1) == null ? part.group() : part.group(1));
    }
    return parts;
  }

  boolean isUnder(String root) {
    return key.regionMatches(true, 0, root + ".", 0, root.length() + 1);
  }

  long whole() throws ImportException {
    if (!WHOLE.matcher(value).matches()) {
      throw expected("a whole number");
    }
    return Long.parseLong(value);
  }

  long count() throws ImportException {
    if (whole() < 0) {
      throw expected("a whole number that is not negative");
    }
    return whole();
  }

  double number() throws ImportException {
    if (!DECIMAL.matcher(value).matches() || Double.parseDouble(value) < 0) {
      throw expected("a number that is not negative, as in 50 or 1.5");
    }
    return Double.parseDouble(value);
  }

  boolean flag() throws ImportException {
    return choice("true", "on", "yes", "1", "false", "off", "no", "0").matches("true|on|yes|1");
  }

  String choice(String... choices) throws ImportException {
    for (String choice : choices) {
      if (Spelling.normal(choice).equals(Spelling.normal(value))) {
        return choice;
      }
    }
    throw expected("one of " + String.join(", ", choices));
  }

  /** Returns a duration in milliseconds, which is also how Spring reads a bare number. */
  double millis() throws ImportException {
    Matcher simple = WITH_UNIT.matcher(value.toLowerCase(Locale.ROOT));
    Duration duration;
    try {
      duration =
          simple.matches()
              ? Duration.of(
                  Long.parseLong(simple.group(1)), LENGTHS.get(UNITS.indexOf(simple.group(2))))
              : Duration.parse(value);
    } catch (DateTimeException | ArithmeticException e) {
      throw expected("a duration, as in 500, 500ms, 10s or PT1M");
    }
    if (duration.isNegative()) {
      throw expected("a duration that is not negative");
    }
    long seconds = duration.get(ChronoUnit.SECONDS);
    return seconds * 1e3 + (double) duration.minusSeconds(seconds).toNanos() / 1e6;
  }

  List<String> items() {
    return Arrays.stream(value.split(",", -1))
        .map(String::trim)
        .filter(item -> !item.isEmpty())
        .distinct()
        .collect(Collectors.toList());
  }

  List<String> classes() throws ImportException {
    List<String> names = items();
    for (String name : names) {
      if (!JavaNames.isDotted(name, "") || name.endsWith(".class") || name.length() > 2000) {
        throw expected("a list of class names, as in java.io.IOException");
      }
    }
    if (names.size() > 500) {
      throw expected("a list of at most 500 classes");
    }
    return names;
  }

  /** The value stays out of the message: a placeholder may have put a password there. */
  ImportException expected(String what) {
    String hint =
        value.matches("([\"']).*\\1")
            ? "; remove the quotes around it"
            : value.contains(" #") ? "; put the comment on a line of its own" : "";
    return new ImportException(place, Notes.quote(key) + " must be " + what + hint);
  }

  @Override
  public String toString() {
    return Notes.quote(key) + " (" + place + ")";
  }
}
