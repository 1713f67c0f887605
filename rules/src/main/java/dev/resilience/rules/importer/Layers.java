package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Groups of settings of which the first that sets a key wins: an instance, then what it builds on.
 */
final class Layers {
  static final Layers NONE = new Layers(Collections.emptyList());

  /** Keys are in their normal spelling. */
  private final List<Map<String, Property>> layers;

  Layers(List<Map<String, Property>> layers) {
    this.layers = layers;
  }

  /** An empty value sets nothing. */
  @Nullable Property find(String key) {
    return from(key).own(key);
  }

  /** Looks for the key in the first layer alone. */
  @Nullable Property own(String key) {
    Property property = layers.isEmpty() ? null : layers.get(0).get(Spelling.normal(key));
    return property == null || property.value.isEmpty() ? null : property;
  }

  /** Returns these layers from the first one that sets the key. */
  Layers from(String key) {
    Layers rest = this;
    while (!rest.layers.isEmpty() && rest.own(key) == null) {
      rest = new Layers(rest.layers.subList(1, rest.layers.size()));
    }
    return rest;
  }

  Layers first() {
    return new Layers(layers.subList(0, Math.min(1, layers.size())));
  }

  boolean flag(String key, boolean byDefault) throws ImportException {
    Property property = find(key);
    return property == null ? byDefault : property.flag();
  }

  long count(String key, long byDefault) throws ImportException {
    Property property = find(key);
    return property == null ? byDefault : property.count();
  }

  double number(String key, double byDefault) throws ImportException {
    Property property = find(key);
    return property == null ? byDefault : property.number();
  }

  double millis(String key, double byDefault) throws ImportException {
    Property property = find(key);
    return property == null ? byDefault : property.millis();
  }

  /** The first choice is the default. */
  String choice(String key, String... choices) throws ImportException {
    Property property = find(key);
    return property == null ? choices[0] : property.choice(choices);
  }

  /** Unlike other empty values, an empty list replaces an inherited one. */
  List<String> classes(String key) throws ImportException {
    for (Map<String, Property> layer : layers) {
      Property property = layer.get(Spelling.normal(key));
      if (property != null) {
        return property.classes();
      }
    }
    return Collections.emptyList();
  }
}
