package dev.resilience.rules.read;

import dev.resilience.rules.schema.Spelling;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** The pairs of a YAML map, with its merge keys applied. */
final class Mappings {
  /** When two keys are the same key. */
  enum Compare {
    EXACTLY,
    IGNORING_CASE,
    IGNORING_STYLE
  }

  private Mappings() {}

  /** Merged pairs come first, as they are the ones that give way. */
  static Collection<NodeTuple> pairs(MappingNode node, Compare compare, Problems problems) {
    return collect(node, compare, problems).values();
  }

  private static Map<String, NodeTuple> collect(
      MappingNode node, Compare compare, Problems problems) {
    Map<String, NodeTuple> own = new LinkedHashMap<>();
    for (NodeTuple pair : node.getValue()) {
      String key = Scalars.written(pair.getKeyNode());
      if (key.isEmpty()) {
        problems.error(pair.getKeyNode(), "a key must be a word");
        continue;
      }
      String same =
          compare == Compare.EXACTLY
              ? key
              : compare == Compare.IGNORING_CASE
                  ? key.toLowerCase(Locale.ROOT)
                  : Spelling.normal(key);
      NodeTuple first = own.putIfAbsent(same, pair);
      if (first != null) {
        problems.error(
            pair.getKeyNode(),
            "repeated key "
                + Problems.quote(key)
                + "; it is already on line "
                + Place.of(first.getKeyNode()).line);
      }
    }
    NodeTuple merge = own.remove("<<");
    if (merge == null) {
      return own;
    }
    Map<String, NodeTuple> all = new LinkedHashMap<>();
    for (Node source : items(merge.getValueNode())) {
      if (source instanceof MappingNode) {
        for (Map.Entry<String, NodeTuple> pair :
            collect((MappingNode) source, compare, problems).entrySet()) {
          if (!own.containsKey(pair.getKey())) {
            all.putIfAbsent(pair.getKey(), pair.getValue());
          }
        }
      } else {
        problems.error(
            merge.getKeyNode(),
            "'<<' takes an alias of keys and values, or a list of such aliases");
      }
    }
    all.putAll(own);
    return all;
  }

  /** The items of a list. Anything else is a list of one. */
  static List<Node> items(Node node) {
    return node instanceof SequenceNode
        ? ((SequenceNode) node).getValue()
        : Collections.singletonList(node);
  }
}
