package dev.resilience.rules.read;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Turns bytes into one YAML node tree that is within the limits. It stays clear of SnakeYAML's
 * {@code Yaml} class, which would start java.util.logging before the application can choose its
 * own.
 */
final class YamlDocument {
  static final int MOST_BYTES = 3 << 20;
  static final String TOO_LARGE = "the file is larger than 3 MB";
  static final int MOST_LEVELS = 50;

  /** SnakeYAML's time grows with the square of a line's length. */
  private static final int LONGEST_LINE = 250_000;

  /** The bound on alias expansion, in characters. Each node counts as ten besides its text. */
  private static final int MOST_WEIGHT = 30_000_000;

  private static final String TOO_DEEP =
      "the file is nested more than " + MOST_LEVELS + " levels deep";

  private final Problems problems;
  private long weight;

  YamlDocument(Problems problems) {
    this.problems = problems;
  }

  Node read(byte[] content) throws InvalidRulesException {
    if (content.length > MOST_BYTES) {
      throw problems.refusal(Place.WHOLE_FILE, TOO_LARGE);
    }
    problems.heap.takeForFile(content.length);
    String text = decode(content);
    checkLineLengths(text);
    int pasted = NoBreakSpace.misplacedIn(text);
    if (pasted >= 0) {
      throw problems.refusal(SyntaxHints.placeOf(text, pasted), NoBreakSpace.RETYPE);
    }
    Node root = compose(text);
    check(root, 1);
    if (problems.errorCount() > 0) {
      throw problems.refusal();
    }
    return root;
  }

  private String decode(byte[] content) throws InvalidRulesException {
    StringBuilder text = new StringBuilder(content.length);
    char[] buffer = new char[8192];
    try (Reader reader = new UnicodeReader(new ByteArrayInputStream(content))) {
      for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
        text.append(buffer, 0, count);
      }
    } catch (IOException malformed) {
      throw problems.refusal(
          Place.WHOLE_FILE, "the file is not UTF-8 or UTF-16 text; save it as UTF-8");
    }
    return text.toString();
  }

  private void checkLineLengths(String text) throws InvalidRulesException {
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) == '\n' || text.charAt(i) == '\r') {
        start = i + 1;
      } else if (i - start >= LONGEST_LINE) {
        throw problems.refusal(
            SyntaxHints.placeOf(text, start), "the line is longer than 250,000 characters");
      }
    }
  }

  private Node compose(String text) throws InvalidRulesException {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(MOST_BYTES + 1);
    options.setNestingDepthLimit(MOST_LEVELS);
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    StreamReader stream = new StreamReader(text);
    Node root = null;
    try {
      Composer composer =
          new Composer(new BoundedParser(stream, options, problems.heap), new Scalars(), options);
      while (composer.checkNode()) {
        Node document = composer.getNode();
        if (!Scalars.isNull(document)) {
          if (root != null) {
            throw problems.refusal(
                Place.of(document),
                "a second YAML document starts here; remove the '---' and keep one list of rules");
          }
          root = document;
        }
      }
    } catch (MarkedYAMLException e) {
      throw SyntaxHints.explain(e, text, problems);
    } catch (BoundedParser.TooManyNodesException e) {
      throw problems.refusal(Place.WHOLE_FILE, String.valueOf(e.getMessage()));
    } catch (ReaderException e) {
      int at = Math.max(0, text.indexOf(e.getCodePoint()));
      throw problems.refusal(
          SyntaxHints.placeOf(text, at),
          "YAML does not allow the character with code "
              + e.getCodePoint()
              + "; save the file as UTF-8 text");
    } catch (YAMLException | IllegalArgumentException e) {
      boolean deep = String.valueOf(e.getMessage()).contains("Nesting Depth");
      throw problems.refusal(
          Place.of(stream.getMark()), deep ? TOO_DEEP : "this is not valid YAML");
    }
    if (root == null) {
      throw problems.refusal(
          Place.WHOLE_FILE, "the file is empty; for no rules at all, write 'rules: []'");
    }
    return root;
  }

  /** Follows aliases as the reader will, so that the reader needs no limits of its own. */
  private void check(Node node, int level) throws InvalidRulesException {
    weight += 10 + (node instanceof ScalarNode ? ((ScalarNode) node).getValue().length() : 0);
    if (weight > MOST_WEIGHT) {
      throw problems.refusal(
          Place.of(node), "with its aliases written out, the file is larger than 30 MB");
    }
    problems.heap.takeForValue();
    if (node.isTwoStepsConstruction()) {
      throw problems.refusal(Place.of(node), "an alias stands inside its own anchor");
    }
    if (level > MOST_LEVELS) {
      throw problems.refusal(Place.of(node), TOO_DEEP);
    }
    if (Scalars.hasForeignTag(node)) {
      problems.error(node, SyntaxHints.NO_TAGS);
    }
    if (node instanceof SequenceNode) {
      for (Node item : ((SequenceNode) node).getValue()) {
        check(item, level + 1);
      }
    } else if (node instanceof MappingNode) {
      for (NodeTuple pair : ((MappingNode) node).getValue()) {
        check(pair.getKeyNode(), level + 1);
        check(pair.getValueNode(), level + 1);
      }
    }
  }
}
