package dev.resilience.rules.importer;

import dev.resilience.rules.read.BoundedParser;
import dev.resilience.rules.read.NoBreakSpace;
import dev.resilience.rules.read.SyntaxHints;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Flattens YAML to dotted keys, as Spring does. No tag makes an object. */
final class YamlSource {
  private static final int MOST_LEVELS = 50;
  private static final int MOST_EXPANDED_SIZE = 10_000_000;

  /**
   * In a source tree, Maven's {@code @name@} is not filled in yet. YAML lets no value start with
   * that sign, so an underscore stands before it while the file is parsed.
   */
  private static final Pattern MAVEN_TOKEN = Pattern.compile("([:-] {1,80})@([\\w.-]++)@");

  private final String name;
  private long expandedSize;

  YamlSource(String name) {
    this.name = name;
  }

  List<List<Property>> read(String text) throws ImportException {
    LoaderOptions options = new LoaderOptions();
    options.setNestingDepthLimit(MOST_LEVELS);
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    String filled = MAVEN_TOKEN.matcher(text).replaceAll("$1_@$2@");
    int pasted = NoBreakSpace.misplacedIn(filled);
    if (pasted >= 0) {
      long line = 1 + filled.chars().limit(pasted).filter(c -> c == '\n').count();
      throw new ImportException(name + ":" + line, NoBreakSpace.RETYPE);
    }
    List<List<Property>> documents = new ArrayList<>();
    try {
      Composer composer =
          new Composer(
              new BoundedParser(new StreamReader(filled), options), new Resolver(), options);
      while (composer.checkNode()) {
        Node root = composer.getNode();
        List<Property> document = new ArrayList<>();
        flatten("", root, root, 0, document);
        documents.add(document);
      }
    } catch (BoundedParser.TooManyNodesException e) {
      throw new ImportException(name, String.valueOf(e.getMessage()));
    } catch (MarkedYAMLException e) {
      Mark mark = e.getProblemMark();
      String problem = String.valueOf(e.getProblem());
      String stray = SyntaxHints.forStrayCharacter(problem);
      throw new ImportException(
          mark == null ? name : name + ":" + (mark.getLine() + 1),
          stray != null ? stray : "this is not valid YAML: " + Notes.quote(problem));
    } catch (YAMLException | IllegalArgumentException e) {
      throw String.valueOf(e.getMessage()).contains("Nesting Depth")
          ? tooDeep(name)
          : new ImportException(name, "this is not valid YAML; save it as UTF-8 text");
    }
    return documents;
  }

  private void flatten(String key, Node keyNode, Node node, int level, List<Property> document)
      throws ImportException {
    checkSize(node, key.length(), level);
    if (node instanceof MappingNode && !((MappingNode) node).getValue().isEmpty()) {
      for (Map.Entry<String, NodeTuple> entry : entries((MappingNode) node, level).entrySet()) {
        NodeTuple pair = entry.getValue();
        flatten(
            key.isEmpty() ? entry.getKey() : key + "." + entry.getKey(),
            pair.getKeyNode(),
            pair.getValueNode(),
            level + 1,
            document);
      }
      return;
    }
    List<String> values = new ArrayList<>();
    for (Node item : items(node)) {
      String value = text(item);
      checkSize(item, value.length(), level);
      values.add(value);
      if (node instanceof SequenceNode && !(item instanceof ScalarNode)) {
        flatten(key + "[" + (values.size() - 1) + "]", item, item, level + 1, document);
      }
    }
    document.add(new Property(key, String.join(",", values), place(keyNode)));
  }

  /** A mapping's own keys, then those that it merges in with {@code <<}. */
  private Map<String, NodeTuple> entries(MappingNode mapping, int level) throws ImportException {
    Map<String, NodeTuple> entries = new LinkedHashMap<>();
    List<Node> merged = new ArrayList<>();
    for (NodeTuple pair : mapping.getValue()) {
      Node key = pair.getKeyNode();
      checkSize(key, 0, level);
      if (key.getTag().equals(Tag.MERGE)) {
        merged.addAll(items(pair.getValueNode()));
      } else if (entries.put(
              key instanceof ScalarNode ? ((ScalarNode) key).getValue() : bracketed(key), pair)
          != null) {
        throw new ImportException(
            place(key), "the key " + Notes.quote(text(key)) + " is repeated; keep one");
      }
    }
    for (Node other : merged) {
      checkSize(other, 0, level);
      if (!(other instanceof MappingNode)) {
        throw new ImportException(place(other), "'<<' merges only keys and values");
      }
      entries((MappingNode) other, level + 1).forEach(entries::putIfAbsent);
    }
    return entries;
  }

  /** Reads Spring's {@code [a.b]:} without quotes, which YAML takes for a list. */
  private String bracketed(Node key) throws ImportException {
    if (items(key).size() != 1 || !(items(key).get(0) instanceof ScalarNode)) {
      throw new ImportException(
          place(key), "a key must be plain text; is this a template that is not filled in?");
    }
    return "[" + text(items(key).get(0)) + "]";
  }

  private static List<Node> items(Node node) {
    return node instanceof SequenceNode
        ? ((SequenceNode) node).getValue()
        : Collections.singletonList(node);
  }

  private static String text(Node node) {
    if (!(node instanceof ScalarNode) || node.getTag().equals(Tag.NULL)) {
      return "";
    }
    String text = ((ScalarNode) node).getValue();
    if (text.startsWith("_@")) {
      return text.substring(1);
    }
    return node.getTag().equals(Tag.INT) ? text.replace("_", "") : text;
  }

  private void checkSize(Node node, int characters, int level) throws ImportException {
    expandedSize += 20 + characters;
    if (level > MOST_LEVELS) {
      throw tooDeep(place(node));
    }
    if (expandedSize > MOST_EXPANDED_SIZE) {
      throw new ImportException(
          place(node), "with its keys and aliases written out, the file is larger than 10 MB");
    }
  }

  private static ImportException tooDeep(String place) {
    return new ImportException(
        place, "the file is nested more than " + MOST_LEVELS + " levels deep");
  }

  private String place(Node node) {
    return name + ":" + (node.getStartMark().getLine() + 1);
  }
}
