package dev.resilience.rules.schema;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The one declaration of a key: the reader, its hints, the effective settings, the JSON Schema and
 * the reference tables all follow it. It changes only while its declaring class is initialised.
 *
 * @param <T> what the reader makes of the value
 */
public final class Setting<T> {
  /** Whether a key holds one value, a list, or values under names that the user chooses. */
  public enum Shape {
    ONE,
    LIST,
    MAP
  }

  private static final double LONGEST_MILLIS = 365 * 86_400_000.0;

  public final String name;
  public final ValueType type;
  public final Shape shape;
  final String meaning;
  private final @Nullable T byDefault;
  private double min;
  private double max;
  private int maxEntries = 1000;
  private List<T> choices = Collections.emptyList();
  private String description;
  private boolean kindSpecific;
  private @Nullable Section section;
  private boolean removable;
  private boolean secret;
  private @Nullable String word;

  Setting(String name, Shape shape, ValueType type, @Nullable T byDefault, String meaning) {
    this.name = name;
    this.shape = shape;
    this.type = type;
    this.byDefault = byDefault;
    this.meaning = meaning;
    description = type.description;
  }

  static <T> Setting<T> one(String name, ValueType type, @Nullable T byDefault, String meaning) {
    return new Setting<>(name, Shape.ONE, type, byDefault, meaning);
  }

  static <T> Setting<List<T>> list(String name, ValueType type, String meaning) {
    return new Setting<>(name, Shape.LIST, type, Collections.<T>emptyList(), meaning);
  }

  /** Declares the key of a kind's selector. The syntax is what one of its patterns is called. */
  public static <P> Setting<List<P>> selector(String name, String syntax, String meaning) {
    Setting<List<P>> setting = list(name, ValueType.SELECTOR, meaning);
    setting.description = syntax;
    return setting;
  }

  static Setting<Map<String, String>> headers(String name, String meaning) {
    return new Setting<>(
            name, Shape.MAP, ValueType.TEXT, Collections.<String, String>emptyMap(), meaning)
        .secret();
  }

  static Setting<Boolean> flag(String name, @Nullable Boolean byDefault, String meaning) {
    return one(name, ValueType.BOOLEAN, byDefault, meaning);
  }

  static Setting<Integer> count(
      String name, @Nullable Integer byDefault, int min, int max, String meaning) {
    return Setting.<Integer>one(name, ValueType.COUNT, byDefault, meaning).range(min, max);
  }

  static Setting<Double> number(String name, double byDefault, int min, int max, String meaning) {
    return one(name, ValueType.NUMBER, byDefault, meaning).range(min, max);
  }

  static Setting<Double> percent(String name, double byDefault, double min, String meaning) {
    return one(name, ValueType.PERCENT, byDefault, meaning).range(min, 100);
  }

  static Setting<Duration> duration(
      String name, @Nullable Duration byDefault, int minMillis, String meaning) {
    return Setting.<Duration>one(name, ValueType.DURATION, byDefault, meaning)
        .range(minMillis, LONGEST_MILLIS);
  }

  static <E extends Enum<E>> Setting<E> choice(
      String name, E[] choices, @Nullable E byDefault, String meaning) {
    Setting<E> setting = one(name, ValueType.CHOICE, byDefault, meaning);
    setting.choices = Arrays.asList(choices);
    return setting;
  }

  static Setting<Section> section(String name, Shape shape, Section section, String meaning) {
    Setting<Section> setting = new Setting<>(name, shape, ValueType.SECTION, null, meaning);
    setting.section = section;
    return setting;
  }

  Setting<T> range(double from, double to) {
    min = from;
    max = to;
    return this;
  }

  Setting<T> atMost(int entries) {
    maxEntries = entries;
    return this;
  }

  /** Has the setting apply only to the kinds of call whose descriptors take it. */
  Setting<T> kindSpecific() {
    kindSpecific = true;
    return this;
  }

  Setting<T> removable() {
    removable = true;
    return this;
  }

  /** Lets one word, such as {@code auto}, stand in place of a value. */
  Setting<T> orWord(String alternative) {
    word = alternative;
    return this;
  }

  public @Nullable String word() {
    return word;
  }

  Setting<T> secret() {
    secret = true;
    return this;
  }

  public @Nullable T byDefault() {
    return byDefault;
  }

  /** Durations are given in milliseconds and sizes in bytes. */
  public boolean allows(double number) {
    return number >= min && number <= max;
  }

  public double min() {
    return min;
  }

  public double max() {
    return max;
  }

  public int maxEntries() {
    return maxEntries;
  }

  public List<T> choices() {
    return Collections.unmodifiableList(choices);
  }

  public boolean isKindSpecific() {
    return kindSpecific;
  }

  /** The keys inside a setting of type {@link ValueType#SECTION}. */
  public Section keys() {
    return Objects.requireNonNull(section);
  }

  /** Whether {@code false} switches it off. */
  public boolean isRemovable() {
    return removable;
  }

  public boolean isSecret() {
    return secret;
  }

  /** What one value must be, in words. */
  public String expected() {
    String words = description;
    if (type == ValueType.CHOICE) {
      List<String> names = new ArrayList<>();
      for (T choice : choices) {
        names.add(print(choice));
      }
      words += " " + String.join(", ", names);
    } else if (max > min) {
      words += " from " + printBound(min) + " to " + printBound(max);
    }
    words += word == null ? "" : ", or " + word;
    return removable ? words + ", or false" : words;
  }

  private String printBound(double bound) {
    if (type == ValueType.DURATION) {
      return print(Duration.ofMillis((long) bound));
    }
    return type == ValueType.SIZE ? print((long) bound) : print(bound);
  }

  /** A value as it would be written in the file. */
  public String print(Object value) {
    return Spelling.of(value) + (type == ValueType.PERCENT ? "%" : "");
  }
}
