package dev.resilience.rules.read;

import dev.resilience.rules.Authority;
import dev.resilience.rules.FailedResult;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.JavaNames;
import dev.resilience.rules.StatusSet;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.schema.ValueType;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/**
 * Reads one value as its setting's type. A bad one is an IllegalArgumentException that does not
 * quote it.
 */
final class ValueReader {
  private static final int LONGEST_NAME = 200;
  private static final int LONGEST_PATTERN = 2000;

  private final Path baseDirectory;
  private final Placeholders placeholders;
  private final HeapAllowance heap;

  ValueReader(Path baseDirectory, HeapAllowance heap) {
    this.heap = heap;
    this.placeholders = new Placeholders(heap);
    this.baseDirectory = baseDirectory;
  }

  String text(Node node) {
    return placeholders.fill(Scalars.written(node));
  }

  Object read(Setting<?> setting, Node node) {
    if (setting.type == ValueType.RESULT) {
      return failedResult(setting, node);
    }
    if (!(node instanceof ScalarNode)) {
      String hint =
          setting.type == ValueType.TEXT
              ? "; put it in quotes"
              : setting.type == ValueType.CONSTANT ? "; write empty for an empty collection" : "";
      throw new IllegalArgumentException(
          "expected "
              + setting.expected()
              + ", not a "
              + (node instanceof MappingNode ? "map" : "list")
              + hint);
    }
    String text = text(node);
    if (setting.type == ValueType.TEXT) {
      heap.takeForText(text);
    }
    if (setting.type == ValueType.CONSTANT) {
      return new FallbackSettings.Value(
          Scalars.isNull(node) ? null : text,
          Scalars.isUnquoted(node) && text.equalsIgnoreCase("empty"));
    }
    if (Scalars.isNull(node)) {
      throw new IllegalArgumentException("the value is missing; expected " + setting.expected());
    }
    return setting.type == ValueType.TEXT ? text : read(setting, text.trim());
  }

  Object read(Setting<?> setting, String text) {
    if (text.length() > LONGEST_PATTERN) {
      throw new IllegalArgumentException("it is longer than 2,000 characters");
    }
    if (text.isEmpty() || !Spelling.oneLine(text).equals(text)) {
      throw Quantities.unexpected(setting);
    }
    String word = setting.word();
    if (word != null && word.equalsIgnoreCase(text)) {
      return word;
    }
    // A pattern or a URL is built of many objects.
    if (setting.type == ValueType.SELECTOR || setting.type == ValueType.URL) {
      heap.takeForPattern(text);
    } else {
      heap.takeForText(text);
    }
    switch (setting.type) {
      case BOOLEAN:
        Boolean truth = Quantities.truth(text);
        if (truth == null) {
          throw Quantities.unexpected(setting);
        }
        return truth;
      case COUNT:
        return Quantities.count(setting, text);
      case NUMBER:
        return Quantities.number(setting, text);
      case PERCENT:
        return Quantities.percent(setting, text);
      case DURATION:
        return Quantities.duration(setting, text);
      case SIZE:
        return Quantities.size(setting, text);
      case CHOICE:
        return choice(setting, text);
      case PATH:
        return path(text);
      case URL:
        return url(setting, text);
      case CLASS:
        if (!JavaNames.isDotted(text, "") || text.endsWith(".class")) {
          throw new IllegalArgumentException(
              "write a class's full name, as in java.io.IOException; its subclasses match too");
        }
        return text;
      case METHOD_NAME:
        return methodName(text);
      case STATUS:
        StatusSet.of(Collections.singletonList(text));
        return text;
      case ANSWER:
        int status = StatusSet.number(text);
        if (!StatusSet.isGrpcCode(text) && (status < 200 || status > 599)) {
          throw Quantities.unexpected(setting);
        }
        return text;
      case PATTERN:
        return text; // SelectorReader reads it, once the kind of the rule is known.
      case SELECTOR:
        return Kinds.named(setting.name).parse(text);
      default:
        if (text.length() > LONGEST_NAME) {
          throw new IllegalArgumentException("a name has at most " + LONGEST_NAME + " characters");
        }
        return text;
    }
  }

  private static Object choice(Setting<?> setting, String text) {
    for (Object choice : setting.choices()) {
      if (Spelling.normal(choice.toString()).equals(Spelling.normal(text))) {
        return choice;
      }
    }
    throw Quantities.unexpected(setting);
  }

  private Path path(String text) {
    try {
      return baseDirectory.resolve(text);
    } catch (InvalidPathException quotesThePath) {
      throw new IllegalArgumentException("this system does not allow such a path");
    }
  }

  private static URI url(Setting<?> setting, String text) {
    URI url;
    try {
      url = new URI(text);
    } catch (URISyntaxException quotesTheUrl) {
      throw Quantities.unexpected(setting);
    }
    if (!Authority.of(url).isValid()
        || !("http".equalsIgnoreCase(url.getScheme())
            || "https".equalsIgnoreCase(url.getScheme()))) {
      throw Quantities.unexpected(setting);
    }
    if (url.getRawQuery() != null || url.getRawFragment() != null) {
      throw new IllegalArgumentException(
          "leave out the query and fragment; the request keeps its own");
    }
    return url;
  }

  private static FallbackSettings.Method methodName(String text) {
    String name = withoutParentheses(text).replace("::", ".").replace('#', '.');
    if (!JavaNames.isDotted(name, "")) {
      throw new IllegalArgumentException(
          "write a name such as cached or com.acme.Prices.cached, with no parameters or wildcards");
    }
    int dot = name.lastIndexOf('.');
    return new FallbackSettings.Method(
        dot < 0 ? null : name.substring(0, dot), name.substring(dot + 1));
  }

  private FailedResult failedResult(Setting<?> setting, Node node) {
    if (!(node instanceof MappingNode) || ((MappingNode) node).getValue().size() != 1) {
      return new FailedResult(null, constant(setting, node));
    }
    NodeTuple pair = ((MappingNode) node).getValue().get(0);
    String getter = withoutParentheses(Scalars.written(pair.getKeyNode()));
    if (!JavaNames.isDotted(getter, "") || getter.indexOf('.') >= 0) {
      throw new IllegalArgumentException("a getter is one method's name, as in {isSuccess: false}");
    }
    return new FailedResult(getter, constant(setting, pair.getValueNode()));
  }

  private @Nullable Object constant(Setting<?> setting, Node node) {
    if (!(node instanceof ScalarNode)) {
      throw Quantities.unexpected(setting);
    }
    String text = text(node);
    if (!Scalars.isUnquoted(node)) {
      return Scalars.isNull(node) ? null : text;
    }
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Boolean.valueOf(text);
    }
    BigDecimal number = Quantities.decimal(text);
    return number == null ? text : number;
  }

  private static String withoutParentheses(String name) {
    return name.endsWith("()") ? name.substring(0, name.length() - 2) : name;
  }
}
