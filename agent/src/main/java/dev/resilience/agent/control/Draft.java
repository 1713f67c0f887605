package dev.resilience.agent.control;

import dev.resilience.rules.schema.Spelling;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * A part of the user's file, to be changed and printed again. Values stay as they were written, so
 * a placeholder's secret is never filled in. Aliases and merge keys are written out.
 */
final class Draft {
  /** By the key's normal spelling. */
  private final Map<String, Draft> entries = new LinkedHashMap<>();

  final List<Draft> items = new ArrayList<>();

  /** As YAML; what is printed if there are no entries and no items. */
  private String scalar = "";

  private String key = "";

  /** After a scalar, or above an item. */
  String comment = "";

  /** Takes a file that the rules reader has accepted, and that is therefore within its limits. */
  static Draft read(byte[] content) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    StreamReader stream = new StreamReader(new UnicodeReader(new ByteArrayInputStream(content)));
    Composer composer = new Composer(new ParserImpl(stream, options), new Unquoted(), options);
    while (composer.checkNode()) {
      Node document = composer.getNode();
      if (document instanceof MappingNode) {
        return of(document);
      }
    }
    throw new IllegalArgumentException("not a rules file");
  }

  /** Marks the scalars that have neither quotes nor a tag. */
  private static final class Unquoted extends Resolver {
    static final Tag TAG = new Tag("!unquoted");

    @Override
    public Tag resolve(NodeId kind, @Nullable String value, boolean implicit) {
      return kind == NodeId.scalar && implicit ? TAG : super.resolve(kind, value, false);
    }
  }

  private static Draft of(Node node) {
    Draft draft = new Draft();
    if (node instanceof ScalarNode) {
      ScalarNode value = (ScalarNode) node;
      boolean plain =
          (value.getTag().equals(Unquoted.TAG) || value.getTag().equals(Tag.NULL))
              && value.getValue().indexOf('\n') < 0;
      draft.scalar = plain ? value.getValue() : Spelling.quoted(value.getValue());
    } else if (node instanceof SequenceNode) {
      draft.scalar = "[]";
      ((SequenceNode) node).getValue().forEach(item -> draft.items.add(of(item)));
    } else {
      draft.scalar = "{}";
      List<Draft> merged = new ArrayList<>();
      for (NodeTuple pair : ((MappingNode) node).getValue()) {
        Draft value = of(pair.getValueNode());
        value.key = of(pair.getKeyNode()).scalar;
        if (value.key.equals("<<")) {
          merged.add(value);
          merged.addAll(value.items);
        } else if (draft.entries.putIfAbsent(normal(value.key), value) != null) {
          draft.entries.put(value.key + " ", value); // As names of policies, a-b and ab are two.
        }
      }
      merged.forEach(source -> source.entries.forEach(draft.entries::putIfAbsent));
    }
    return draft;
  }

  private static String normal(String key) {
    return Spelling.normal(key.replace("\"", ""));
  }

  Draft copy() {
    Draft copy = new Draft();
    copy.key = key;
    copy.scalar = scalar;
    entries.forEach((name, value) -> copy.entries.put(name, value.copy()));
    items.forEach(item -> copy.items.add(item.copy()));
    return copy;
  }

  @Nullable Draft find(String name) {
    return entries.get(Spelling.normal(name));
  }

  /** The entry, made if there is none. */
  Draft entry(String name) {
    Draft entry = entries.computeIfAbsent(Spelling.normal(name), absent -> new Draft());
    entry.key = name;
    return entry;
  }

  void set(String name, String value, String why) {
    Draft entry = entry(name);
    entry.items.clear();
    entry.scalar = value;
    entry.comment = why;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    printEntries(text, "", "");
    return text.toString();
  }

  private void printEntries(StringBuilder text, String first, String indent) {
    for (Draft entry : entries.values()) {
      entry.print(text.append(first).append(entry.key).append(':'), indent + "  ");
      first = indent;
    }
  }

  /** Goes on from a key's colon or an item's dash. */
  private void print(StringBuilder text, String indent) {
    if (entries.isEmpty() && items.isEmpty()) {
      text.append(scalar.isEmpty() ? "" : " " + scalar);
      text.append(comment.isEmpty() ? "" : "  # " + Spelling.oneLine(comment)).append('\n');
      return;
    }
    printEntries(text.append('\n'), indent, indent);
    for (Draft item : items) {
      if (item.entries.isEmpty()) {
        item.print(text.append(indent).append('-'), indent + "  ");
      } else {
        if (!item.comment.isEmpty()) {
          text.append('\n').append(indent).append("# " + Spelling.oneLine(item.comment) + '\n');
        }
        item.printEntries(text, indent + "- ", indent + "  ");
      }
    }
  }
}
