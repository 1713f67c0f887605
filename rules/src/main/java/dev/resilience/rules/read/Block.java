package dev.resilience.rules.read;

import dev.resilience.rules.schema.Section;
import dev.resilience.rules.schema.Setting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The values of one section: as written in one place, or merged from several. It holds no YAML
 * node, so a rule can keep it without keeping the file.
 */
final class Block {
  /** One key's value. A null value is switched off, or had an error. */
  static final class Entry {
    final @Nullable Object value;
    final Place place;

    /** Where the block that it was written in starts, which also identifies that block. */
    final Place origin;

    final boolean hasPlaceholder;

    Entry(@Nullable Object value, Place place, Place origin, boolean hasPlaceholder) {
      this.value = value;
      this.place = place;
      this.origin = origin;
      this.hasPlaceholder = hasPlaceholder;
    }
  }

  final Section keys;
  final Place place;

  /** Inherited entries come before those that were set over them. */
  final Map<Setting<?>, Entry> entries = new LinkedHashMap<>();

  /** An error inside was reported, so further checks would only guess. */
  boolean broken;

  Block(Section keys, Place place) {
    this.keys = keys;
    this.place = place;
  }

  /** Whether the key was written, if only to switch it off. */
  boolean mentions(Setting<?> setting) {
    return entries.containsKey(setting);
  }

  /** Whether the key was given a value. */
  boolean has(Setting<?> setting) {
    return written(setting) != null;
  }

  /** Whether the key's word stands in place of a value, for which the default is then found. */
  boolean hasWord(Setting<?> setting) {
    return setting.word() != null && written(setting) instanceof String;
  }

  private @Nullable Object written(Setting<?> setting) {
    Entry entry = entries.get(setting);
    return entry == null ? null : entry.value;
  }

  /** The value, else the default. Null when there is neither or the setting is switched off. */
  @SuppressWarnings("unchecked") // ValueReader makes each value for its setting's type.
  <T> @Nullable T find(Setting<T> setting) {
    return mentions(setting) && !hasWord(setting) ? (T) written(setting) : setting.byDefault();
  }

  /** The value of a setting that is required or has a default. */
  <T> T get(Setting<T> setting) {
    T value = find(setting);
    return value != null ? value : Objects.requireNonNull(setting.byDefault(), setting.name);
  }

  /** Null when the section is absent, off or broken. */
  @Nullable Block section(Setting<Section> setting) {
    Block section = (Block) written(setting);
    return section == null || section.broken ? null : section;
  }

  @SuppressWarnings("unchecked") // SectionReader makes a list of blocks for a list of sections.
  List<Block> sections(Setting<Section> setting) {
    return has(setting)
        ? (List<Block>) Objects.requireNonNull(written(setting))
        : Collections.<Block>emptyList();
  }

  @SuppressWarnings("unchecked") // And a map of blocks for a map of sections.
  Map<String, Block> namedSections(Setting<Section> setting) {
    return has(setting)
        ? (Map<String, Block>) Objects.requireNonNull(written(setting))
        : Collections.<String, Block>emptyMap();
  }

  Place placeOf(Setting<?> setting) {
    Entry entry = entries.get(setting);
    return entry == null ? place : entry.place;
  }

  /** Whether both keys are written, and the first was set over the block that has the second. */
  boolean overrides(Setting<?> nearer, Setting<?> inherited) {
    Entry first = entries.get(nearer);
    Entry second = entries.get(inherited);
    List<Setting<?>> order = new ArrayList<>(entries.keySet());
    return first != null
        && second != null
        && first.origin != second.origin
        && order.indexOf(nearer) > order.indexOf(inherited);
  }

  /** Records the value that is really in force, for the effective settings. Returns it. */
  <T> T settle(Setting<T> setting, T value) {
    replace(setting, value);
    return value;
  }

  void replace(Setting<?> setting, @Nullable Object value) {
    entries.put(setting, new Entry(value, placeOf(setting), place, false));
  }

  /**
   * A new block with these values set over the inherited ones. Its sections are new too, and merge
   * key by key.
   */
  Block over(@Nullable Block inherited) {
    Block merged = new Block(keys, place);
    if (inherited != null) {
      merged.take(inherited);
    }
    merged.take(this);
    return merged;
  }

  private void take(Block layer) {
    broken |= layer.broken;
    for (Map.Entry<Setting<?>, Entry> pair : layer.entries.entrySet()) {
      Entry entry = pair.getValue();
      Object below = written(pair.getKey());
      if (entry.value instanceof Block) {
        entry =
            new Entry(((Block) entry.value).over((Block) below), entry.place, entry.origin, false);
      }
      entries.remove(pair.getKey());
      entries.put(pair.getKey(), entry);
    }
  }
}
