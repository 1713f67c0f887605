package dev.resilience.rules.schema;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys that may stand together in one place. It changes only while it is being declared. */
public final class Section {
  private final Map<String, Setting<?>> settings = new LinkedHashMap<>();
  private final List<Setting<?>> required = new ArrayList<>();
  private final List<String> foreign = new ArrayList<>();
  private @Nullable Setting<?> shorthand;

  Section() {}

  <T> Setting<T> add(Setting<T> setting) {
    settings.put(Spelling.normal(setting.name), setting);
    return setting;
  }

  <T> Setting<T> require(Setting<T> setting) {
    required.add(setting);
    return add(setting);
  }

  /** A required key whose value may stand in place of the whole section. */
  <T> Setting<T> requireAsShorthand(Setting<T> setting) {
    shorthand = setting;
    return require(setting);
  }

  void include(Section other) {
    settings.putAll(other.settings);
  }

  /** Names the keys of Resilience4j's matching block that mean nothing here. */
  void tolerate(String... names) {
    Collections.addAll(foreign, names);
    Collections.addAll(foreign, "baseConfig", "eventConsumerBufferSize");
  }

  public @Nullable Setting<?> find(String key) {
    return settings.get(Spelling.normal(key));
  }

  public Collection<Setting<?>> settings() {
    return Collections.unmodifiableCollection(settings.values());
  }

  public List<Setting<?>> required() {
    return Collections.unmodifiableList(required);
  }

  public List<String> foreign() {
    return Collections.unmodifiableList(foreign);
  }

  public @Nullable Setting<?> shorthand() {
    return shorthand;
  }
}
