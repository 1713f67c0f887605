package dev.resilience.rules.importer;

import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.ValueType;
import dev.resilience.rules.write.YamlTree;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One rule in the making, with the settings of its policy. Every value put here is in range. */
final class Draft {
  static final List<String> EVERY_EXCEPTION = Collections.singletonList("java.lang.Throwable");

  final String name;
  final Notes notes = new Notes();

  /** The list is empty if the user has yet to name the methods. */
  final List<String> methods = new ArrayList<>();

  final Set<String> fallbacks = new LinkedHashSet<>();

  private final String library;
  private final YamlTree sections = new YamlTree("", "");
  private final YamlTree plain = new YamlTree("", "");
  private YamlTree section = new YamlTree("", "");
  private boolean isRetryOff;

  Draft(String name, String library) {
    this.name = name;
    this.library = library;
  }

  /** Starts the section that the next settings go in. */
  void begin(Setting<?> key) {
    section = sections.entry(key);
  }

  boolean has(Setting<?> key) {
    return sections.find(key) != null;
  }

  /** Copies the source's key of the same name, or writes its default where ours differs. */
  double copy(Setting<?> setting, Layers source, double byDefault) throws ImportException {
    double value =
        setting.type == ValueType.DURATION
            ? source.millis(setting.name, byDefault)
            : setting.type == ValueType.COUNT
                ? (double) source.count(setting.name, (long) byDefault)
                : source.number(setting.name, byDefault);
    return put(setting, value, source.find(setting.name) != null);
  }

  /** Durations are in milliseconds. Returns the nearest value that the agent allows. */
  double put(Setting<?> setting, double value, boolean given) {
    double allowed = limit(setting, value);
    String text = print(setting, allowed);
    Object ours = setting.byDefault();
    if (given || ours == null || !setting.print(ours).equals(text)) {
      section.set(setting, text, origin(given));
    }
    return allowed;
  }

  void put(Setting<?> setting, String yaml) {
    section.set(setting, yaml, "");
  }

  void putClasses(Setting<?> setting, List<String> classes) {
    if (!classes.isEmpty()) {
      put(setting, YamlText.list(classes));
    }
  }

  void timeout(double millis, boolean given) {
    String text = print(PolicyKeys.TIMEOUT, limit(PolicyKeys.TIMEOUT, millis));
    plain.set(PolicyKeys.TIMEOUT, text, origin(given));
  }

  /** Sets a flag of the rule itself, where the source's value is not the agent's default. */
  void flag(Setting<Boolean> setting, boolean value, boolean given) {
    if (given || !Boolean.valueOf(value).equals(setting.byDefault())) {
      plain.set(setting, String.valueOf(value), origin(given));
    }
  }

  void failures(Setting<?> setting, List<String> classes) {
    if (classes.isEmpty()) {
      plain.entries.remove(plain.find(setting));
    } else {
      String why = classes.equals(EVERY_EXCEPTION) ? library + " counts every exception" : "";
      plain.set(setting, YamlText.list(classes), why);
    }
  }

  void rejectAll(String cause) {
    plain.set(PolicyKeys.MODE, "forcedOpen", "");
    notes.add("This rule rejects EVERY call (mode: forcedOpen), because " + cause + ".");
  }

  /** Keeps the retry's settings, but off, where it would repeat calls that the source did not. */
  void switchRetryOff(String cause) {
    isRetryOff = true;
    notes.add(
        "The retry is off, because "
            + cause
            + ". To turn it on, write 'retry: {idempotent: true}'.");
  }

  boolean retries() {
    return has(PolicyKeys.RETRY) && !isRetryOff;
  }

  YamlTree policy(String key) {
    YamlTree policy = new YamlTree(key, "{}");
    policy.entries.addAll(sections.entries);
    policy.entries.addAll(plain.entries);
    return policy;
  }

  private String origin(boolean given) {
    return given ? "" : library + "'s default";
  }

  private double limit(Setting<?> setting, double value) {
    double allowed = Math.max(setting.min(), Math.min(setting.max(), value));
    if (!setting.allows(value)) {
      notes.add(
          setting.name
              + " was "
              + (value < allowed ? "raised" : "lowered")
              + " to "
              + print(setting, allowed)
              + ", the agent's limit.");
    }
    return allowed;
  }

  private static String print(Setting<?> setting, double value) {
    return setting.type == ValueType.DURATION
        ? setting.print(Duration.of(Math.round(value * 1000), ChronoUnit.MICROS))
        : setting.print(Math.round(value * 1e6) / 1e6);
  }
}
