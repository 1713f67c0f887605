package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The {@code hystrix.command} or {@code hystrix.threadpool} keys, by command or pool. */
final class HystrixProperties {
  static final String DEFAULT = "default";

  private final List<String> carried;
  private final Notes notes;
  private final Map<String, Map<String, Property>> byName = new LinkedHashMap<>();

  HystrixProperties(Notes notes, String... carried) {
    this.notes = notes;
    this.carried = Arrays.asList(carried);
  }

  /** Takes {@code NAME.key}. A name may hold dots, so the key is found from the end. */
  void add(String nameAndKey, Property property) {
    for (String key : carried) {
      int dot = nameAndKey.length();
      for (int parts = key.split("\\.", -1).length; parts > 0; parts--) {
        dot = nameAndKey.lastIndexOf('.', dot - 1);
      }
      if (dot > 0 && Spelling.normal(nameAndKey.substring(dot + 1)).equals(Spelling.normal(key))) {
        String name = nameAndKey.substring(0, dot).replaceFirst("^\\[(.*)\\]$", "$1");
        if (!nameAndKey.endsWith(key)) {
          notes.add(
              property
                  + " was taken for "
                  + key
                  + ". Hystrix reads only that spelling, so it may have had no effect.");
        }
        byName
            .computeIfAbsent(
                name.equalsIgnoreCase(DEFAULT) ? DEFAULT : name, unused -> new HashMap<>())
            .put(Spelling.normal(key), property);
        return;
      }
    }
    noteLost(property, notes);
  }

  static void noteLost(Property property, Notes notes) {
    if (!property.value.isEmpty()) {
      boolean known =
          Spelling.normal(property.key)
              .matches(
                  ".*(metrics\\.|request(cache|log)\\.|collapser\\.|fallback\\.isolation\\.|interruptonfuturecancel).*");
      notes.add(
          property
              + (known
                  ? ": the agent has no such setting."
                  : ": not a key of a Hystrix 1.5 command or thread pool."));
    }
  }

  Set<String> names() {
    return new LinkedHashSet<>(byName.keySet());
  }

  /** Hystrix's order: the name's own property, the value in code, then the default property. */
  Layers of(String name, List<Property> inCode) {
    Map<String, Property> code = new HashMap<>();
    for (Property property : inCode) {
      if (carried.contains(property.key)) {
        code.put(Spelling.normal(property.key), property);
      } else {
        noteLost(property, notes);
      }
    }
    return new Layers(
        Arrays.asList(
            byName.getOrDefault(name, Collections.emptyMap()),
            code,
            byName.getOrDefault(DEFAULT, Collections.emptyMap())));
  }
}
