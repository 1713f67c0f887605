package dev.resilience.rules.read;

import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.Section;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.schema.ValueType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/** Reads YAML nodes as the declared keys and types, and reports each one that is not. */
final class SectionReader {
  private final Problems problems;
  private final ValueReader values;

  SectionReader(Problems problems, Path baseDirectory) {
    this.problems = problems;
    this.values = new ValueReader(baseDirectory, problems.heap);
  }

  Block read(Section keys, MappingNode node, Place place) {
    Block block = new Block(keys, place);
    int errorsBefore = problems.errorCount();
    boolean allKnown = true;
    for (NodeTuple pair : Mappings.pairs(node, Mappings.Compare.IGNORING_STYLE, problems)) {
      String key = Scalars.written(pair.getKeyNode());
      Setting<?> setting = keys.find(key);
      if (setting == null) {
        allKnown &= isTolerated(keys, key, Place.of(pair.getKeyNode()));
      } else {
        put(block, setting, Place.of(pair.getKeyNode()), pair.getValueNode());
      }
    }
    // An unknown key is most likely the missing one, misspelt.
    if (allKnown) {
      checkRequired(block);
    }
    block.broken = problems.errorCount() > errorsBefore;
    return block;
  }

  private void checkRequired(Block block) {
    for (Setting<?> setting : block.keys.required()) {
      if (!block.mentions(setting)) {
        problems.error(block.place, "'" + setting.name + "' is missing");
        block.broken = true;
      }
    }
  }

  private boolean isTolerated(Section keys, String key, Place place) {
    String normal = Spelling.normal(key);
    for (String name : keys.foreign()) {
      if (name.equalsIgnoreCase(normal)) {
        problems.warn(
            place,
            "'"
                + name
                + "' is a Resilience4j key that has no effect here"
                + (name.equals("baseConfig") ? "; use 'policy' or 'extends'" : ""));
        return true;
      }
    }
    problems.error(
        place,
        "unknown key " + Problems.quote(key) + (problems.isFull() ? "" : Hints.forKey(key, keys)));
    return false;
  }

  private void put(Block block, Setting<?> setting, Place place, Node node) {
    Object value = null;
    try {
      if (!setting.isRemovable() || !Boolean.FALSE.equals(Quantities.truth(values.text(node)))) {
        value =
            setting.shape == Setting.Shape.LIST
                ? list(setting, node)
                : setting.shape == Setting.Shape.MAP
                    ? map(setting, node)
                    : one(setting, node, place);
      }
    } catch (IllegalArgumentException refused) {
      report(setting, node, refused);
    }
    block.entries.put(setting, new Block.Entry(value, place, block.place, hasPlaceholder(node)));
  }

  private static boolean hasPlaceholder(Node node) {
    for (Node item : Mappings.items(node)) {
      if (Placeholders.occurIn(Scalars.written(item))) {
        return true;
      }
    }
    return false;
  }

  /** The value is not repeated: its place is enough, and it may be a secret. */
  private void report(Setting<?> setting, Node node, IllegalArgumentException refused) {
    boolean filled = Placeholders.occurIn(Scalars.written(node));
    problems.error(
        node,
        "invalid '" + setting.name + (filled ? "' (from ${...}): " : "': ") + refused.getMessage());
  }

  private Object one(Setting<?> setting, Node node, Place place) {
    if (setting.type != ValueType.SECTION) {
      return values.read(setting, node);
    }
    Section keys = setting.keys();
    if (node instanceof MappingNode) {
      return read(keys, (MappingNode) node, place);
    }
    Block block = new Block(keys, place);
    int errorsBefore = problems.errorCount();
    Setting<?> shorthand = keys.shorthand();
    Setting<?> named = setting == PolicyKeys.FALLBACK ? keys.find(Scalars.written(node)) : null;
    if (shorthand != null) {
      put(block, shorthand, place, node);
    } else if (named != null && named.type == ValueType.SECTION) {
      Block defaults = new Block(named.keys(), place);
      checkRequired(defaults);
      block.replace(named, defaults);
    } else if (Scalars.isNull(node) || Boolean.TRUE.equals(Quantities.truth(values.text(node)))) {
      checkRequired(block);
    } else {
      String hint =
          setting == PolicyKeys.FALLBACK
              ? ", as in '- value: empty'"
              : Scalars.written(node).indexOf(':') > 0 ? "; a colon needs a space after it" : "";
      throw new IllegalArgumentException("expected " + setting.expected() + hint);
    }
    block.broken = problems.errorCount() > errorsBefore;
    return block;
  }

  private List<Object> list(Setting<?> setting, Node node) {
    if (Scalars.isNull(node)) {
      throw new IllegalArgumentException(
          "the list is missing; write [] for an empty one"
              + (setting.type == ValueType.RESULT ? ", or [null]" : ""));
    }
    List<Object> list = new ArrayList<>();
    for (Node item : Mappings.items(node)) {
      try {
        if ((setting.type == ValueType.CLASS || setting.type == ValueType.STATUS)
            && item instanceof ScalarNode
            && !Scalars.isNull(item)) {
          String parts = values.text(item);
          problems.heap.takeForSplitting(parts);
          for (String part : parts.split(",", -1)) {
            list.add(values.read(setting, part.trim()));
          }
        } else {
          list.add(one(setting, item, Place.of(item)));
        }
      } catch (IllegalArgumentException refused) {
        report(setting, item, refused);
      }
      checkSize(setting, list.size());
    }

    return list;
  }

  private Map<String, Object> map(Setting<?> setting, Node node) {
    Map<String, Object> map = new LinkedHashMap<>();
    if (Scalars.isNull(node)) {
      return map;
    }
    if (!(node instanceof MappingNode)) {
      throw new IllegalArgumentException("expected 'name: value' pairs, with no '-' before them");
    }
    boolean headers = setting.type == ValueType.TEXT;
    Collection<NodeTuple> pairs =
        Mappings.pairs(
            (MappingNode) node,
            headers ? Mappings.Compare.IGNORING_CASE : Mappings.Compare.EXACTLY,
            problems);
    checkSize(setting, pairs.size());
    for (NodeTuple pair : pairs) {
      String name = Scalars.written(pair.getKeyNode());
      try {
        Object value = one(setting, pair.getValueNode(), Place.of(pair.getKeyNode()));
        if (headers) {
          Headers.check(name, value.toString());
        }
        map.put(name, value);
      } catch (IllegalArgumentException refused) {
        report(setting, pair.getValueNode(), refused);
      }
    }
    return map;
  }

  private static void checkSize(Setting<?> setting, int size) {
    if (size > setting.maxEntries()) {
      throw new IllegalArgumentException("it has more than " + setting.maxEntries() + " entries");
    }
  }
}
