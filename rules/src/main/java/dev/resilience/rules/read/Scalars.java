package dev.resilience.rules.read;

import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Sorts scalars into null, unquoted and quoted, and no further. The key decides what its text
 * means, so {@code mode: off} is a word and {@code 010} is ten.
 */
final class Scalars extends Resolver {
  private static final Tag UNQUOTED = new Tag("!unquoted");

  @Override
  protected void addImplicitResolvers() {}

  @Override
  public Tag resolve(NodeId kind, @Nullable String value, boolean implicit) {
    if (kind != NodeId.scalar || !implicit || value == null) {
      return super.resolve(kind, value, false);
    }
    return value.isEmpty() || value.equals("~") || value.equalsIgnoreCase("null")
        ? Tag.NULL
        : UNQUOTED;
  }

  static boolean isNull(Node node) {
    return node instanceof ScalarNode && node.getTag().equals(Tag.NULL);
  }

  static boolean isUnquoted(Node node) {
    return node instanceof ScalarNode && node.getTag().equals(UNQUOTED);
  }

  static boolean hasForeignTag(Node node) {
    Tag usual =
        node instanceof ScalarNode ? Tag.STR : node instanceof SequenceNode ? Tag.SEQ : Tag.MAP;
    return !node.getTag().equals(usual) && !isNull(node) && !isUnquoted(node);
  }

  /** The text as written, before placeholders are filled in; empty for a list or a map. */
  static String written(Node node) {
    return node instanceof ScalarNode ? ((ScalarNode) node).getValue() : "";
  }
}
