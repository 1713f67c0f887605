package dev.resilience.it.hunt.generate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A generated rule. Its text has placeholders, such as {@code <host0>}, that each run fills in.
 *
 * @param settings YAML values by key, where a key inside a section is written {@code section.key}
 * @param reloaded the settings after a reload; with none, the reload removes the rule
 */
public record Rule(
    String name, String selector, Map<String, String> settings, Map<String, String> reloaded) {
  private static final Set<String> DROPPED_WHEN_CALM = Set.of("inject", "shed", "mode", "hedge");
  private static final Map<String, String> RAISED_WHEN_CALM =
      Map.of(
          "timeout", "1h",
          "idleTimeout", "1h",
          "circuitBreaker.slowCallDurationThreshold", "1h",
          "rateLimiter.limitForPeriod", "1000000",
          "bulkhead.maxConcurrentCalls", "50",
          "bulkhead.maxThreadPoolSize", "50");

  public static String serviceName(int service) {
    return "service" + service;
  }

  public static String sectionOf(String key) {
    return key.split("\\.", -1)[0];
  }

  public Rule keeping(Predicate<Map.Entry<String, String>> kept) {
    return new Rule(name, selector, filter(settings, kept), filter(reloaded, kept));
  }

  public Optional<Rule> afterReload() {
    return reloaded.isEmpty()
        ? Optional.empty()
        : Optional.of(new Rule(name, selector, /* settings= */ reloaded, Map.of()));
  }

  /**
   * The rule for the time after the faults. It keeps its name and so its state, but has no limit
   * that a slow machine could reach, and no fallback that could pass for a real answer.
   */
  public Rule calm() {
    Map<String, String> calm =
        filter(settings, each -> !DROPPED_WHEN_CALM.contains(sectionOf(each.getKey())));
    if (!queues()) {
      calm.remove("fallback");
    }
    calm.replaceAll(RAISED_WHEN_CALM::getOrDefault);
    return new Rule(name, selector, calm, Map.of());
  }

  public boolean queues() {
    return settings.getOrDefault("fallback", "").contains("queue");
  }

  /** The rule as one entry of a rules file's list. */
  public String yaml(String namePrefix) {
    Map<String, List<String>> sections = new LinkedHashMap<>();
    List<String> entries = new ArrayList<>(List.of("name: " + namePrefix + name, selector));
    settings.forEach(
        (key, value) -> {
          List<String> into =
              key.contains(".")
                  ? sections.computeIfAbsent(sectionOf(key), section -> new ArrayList<>())
                  : entries;
          into.add(key.substring(key.indexOf('.') + 1) + ": " + value);
        });
    sections.forEach((section, keys) -> entries.add(section + ": " + braced(keys)));
    return "- " + braced(entries);
  }

  private static String braced(List<String> entries) {
    return "{" + String.join(", ", entries) + "}";
  }

  private static Map<String, String> filter(
      Map<String, String> settings, Predicate<Map.Entry<String, String>> kept) {
    Map<String, String> rest = new LinkedHashMap<>(settings);
    rest.entrySet().removeIf(kept.negate());
    return rest;
  }
}
