package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code instances} and {@code configs} of one aspect, and how they inherit. */
final class Instances {
  static final String DEFAULT = "default";
  private static final int MOST_BASES = 50;

  private final Aspect aspect;

  // Spring binds names that differ only in case or dashes to the same values, but keeps each
  // spelling as the name that an annotation must give.
  private final Map<String, Map<String, Property>> instances = new HashMap<>();
  private final Map<String, Map<String, Property>> configs = new HashMap<>();
  private final Set<String> instanceNames = new LinkedHashSet<>();
  private final Set<String> configNames = new LinkedHashSet<>();
  private final Set<String> usedConfigs = new HashSet<>();
  private final Map<String, Layers> created = new HashMap<>();

  private Instances(Aspect aspect) {
    this.aspect = aspect;
  }

  static Map<Aspect, Instances> read(List<Property> properties, Notes notes) {
    Map<Aspect, Instances> all = new EnumMap<>(Aspect.class);
    Map<String, Instances> byPrefix = new HashMap<>();
    for (Aspect aspect : Aspect.values()) {
      Instances instances = new Instances(aspect);
      all.put(aspect, instances);
      byPrefix.put(aspect.prefix, instances);
    }
    for (Property property : properties) {
      List<String> path = property.path();
      Instances instances = path.size() < 4 ? null : byPrefix.get(Spelling.normal(path.get(1)));
      String loss =
          instances != null
              ? instances.add(path, property)
              : Spelling.normal(property.key).endsWith("aspectorder")
                  ? "the agent's order is fixed"
                  : property.value.isEmpty()
                      ? null
                      : "it is not a setting of an instance or a config";
      if (loss != null) {
        notes.add(property + ": " + loss + ".");
      }
    }
    return all;
  }

  /** Returns why the property is lost, or null. */
  private @Nullable String add(List<String> path, Property property) {
    String group = Spelling.normal(path.get(2));
    boolean config = group.equals("configs");
    if (!config
        && !group.equals("instances")
        && !group.equals("backends")
        && !group.equals("limiters")) {
      return "it is not a setting of an instance or a config";
    }
    if (path.size() == 4 && !property.value.isEmpty()) {
      return "an instance's name must stand before the key";
    }
    String name = path.get(3);
    (config ? configNames : instanceNames).add(name.equalsIgnoreCase(DEFAULT) ? DEFAULT : name);
    Map<String, Property> keys =
        (config ? configs : instances)
            .computeIfAbsent(Spelling.normal(name), unused -> new HashMap<>());
    if (path.size() == 4) {
      return null;
    }
    String key = Spelling.normal(String.join(".", path.subList(4, path.size())));
    keys.put(key, property);
    return aspect.whyNotImported(key);
  }

  /** The settings that a call by this name gets. As in the registry, the first to ask decides. */
  Layers get(String name, String configuration) throws ImportException {
    Layers layers = created.get(name);
    if (layers == null) {
      String config = configNames.contains(configuration) ? configuration : DEFAULT;
      layers = instanceNames.contains(name) ? chain(name, instances) : chain(config, configs);
      created.put(name, layers);
    }
    return layers;
  }

  /** The instances that nothing has asked for, and the configs that nothing builds on. */
  List<String> unused() throws ImportException {
    for (String name : instanceNames) {
      chain(name, instances);
    }
    for (Map<String, Property> config : configs.values()) {
      Property base = config.get("baseconfig");
      if (base != null) {
        usedConfigs.add(Spelling.normal(base.value));
      }
    }
    Set<String> names = new LinkedHashSet<>(instanceNames);
    configNames.stream()
        .filter(name -> !usedConfigs.contains(Spelling.normal(name)))
        .forEach(names::add);
    // Resilience4j refuses a broken config even if nothing uses it.
    for (String name : configNames) {
      chain(name, configs);
    }
    names.removeAll(created.keySet());
    return new ArrayList<>(names);
  }

  private Layers chain(String first, Map<String, Map<String, Property>> group)
      throws ImportException {
    List<Map<String, Property>> layers = new ArrayList<>();
    String name = Spelling.normal(first);
    Map<String, Property> layer = group.get(name);
    while (layer != null) {
      layers.add(layer);
      Map<String, Property> namesake = configs.get(name);
      boolean isConfig = layer.equals(namesake);
      if (isConfig) {
        usedConfigs.add(name);
      }
      Property base = layer.get("baseconfig");
      if (base != null && !base.value.isEmpty()) {
        name = Spelling.normal(base.value);
        layer = configs.get(name);
        if (layer == null || layers.size() > MOST_BASES) {
          throw base.expected(
              layer == null
                  ? "the name of an entry under 'configs'"
                  : "a config that does not lead in a circle, or through more than "
                      + MOST_BASES
                      + " others");
        }
      } else if (aspect == Aspect.BREAKER && namesake != null) {
        // A breaker takes the config of its own name, and then nothing else. So a config without
        // a base does not inherit the default one, as it does for the other aspects.
        usedConfigs.add(name);
        layers.add(namesake);
        layer = null;
      } else {
        layer = name.equals(DEFAULT) ? null : configs.get(DEFAULT);
        name = DEFAULT;
      }
    }
    return new Layers(layers);
  }
}
