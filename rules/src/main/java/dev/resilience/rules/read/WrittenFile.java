package dev.resilience.rules.read;

import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.write.YamlTree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Reads a rules file in order to change it and print it again. Values stay as they were written, so
 * a placeholder's secret is never filled in. Aliases and merge keys are written out.
 */
public final class WrittenFile {
  private WrittenFile() {}

  /** Takes content that the rules reader has accepted. */
  public static YamlTree read(byte[] content) throws InvalidRulesException {
    return tree("", new YamlDocument(new Problems("rules")).read(content));
  }

  private static YamlTree tree(String key, Node node) {
    if (node instanceof MappingNode) {
      return mapping(key, (MappingNode) node);
    }
    if (!(node instanceof SequenceNode)) {
      return new YamlTree(key, scalar(node));
    }
    YamlTree list = new YamlTree(key, "[]");
    Mappings.items(node).forEach(item -> list.items.add(tree("", item)));
    return list;
  }

  private static String scalar(Node node) {
    String text = Scalars.written(node);
    boolean plain = (Scalars.isUnquoted(node) || Scalars.isNull(node)) && text.indexOf('\n') < 0;
    return plain ? text : Spelling.quoted(text);
  }

  /** The map's own keys come first, and merged keys give way to them. */
  private static YamlTree mapping(String key, MappingNode node) {
    YamlTree map = new YamlTree(key, "{}");
    List<YamlTree> merged = new ArrayList<>();
    for (NodeTuple pair : node.getValue()) {
      if (Scalars.written(pair.getKeyNode()).equals("<<")) {
        Mappings.items(pair.getValueNode()).forEach(from -> merged.addAll(tree("", from).entries));
      } else {
        map.entries.add(tree(scalar(pair.getKeyNode()), pair.getValueNode()));
      }
    }
    Set<String> taken = new HashSet<>();
    map.entries.forEach(own -> taken.add(own.normalKey()));
    merged.removeIf(entry -> !taken.add(entry.normalKey()));
    map.entries.addAll(merged);
    return map;
  }
}
