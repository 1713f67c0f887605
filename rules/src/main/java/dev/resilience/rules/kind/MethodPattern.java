package dev.resilience.rules.kind;

import dev.resilience.rules.Glob;
import dev.resilience.rules.JavaNames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@code method} selector: {@code com.acme.Client.fetch}, with wildcards and parameters. */
public final class MethodPattern implements CallPattern {
  private final String text;
  private final Glob type;
  private final String typePrefix;
  private final Glob name;
  private final @Nullable List<String> parameters;

  private MethodPattern(String text) {
    this.text = text;
    int open = text.indexOf('(');
    parameters = open < 0 ? null : parameters(text.substring(open + 1));
    String path = (open < 0 ? text : text.substring(0, open).trim()).replace("::", "#");
    if (path.endsWith(".**") && path.indexOf('#') < 0) {
      path += ".*";
    }
    int split = path.indexOf('#') >= 0 ? path.indexOf('#') : path.lastIndexOf('.');
    String className = path.substring(0, Math.max(0, split));
    String methodName = path.substring(split + 1);
    if (!JavaNames.isDotted(className, "*")
        || !JavaNames.isDotted(methodName, "*")
        || methodName.indexOf('.') >= 0) {
      throw new IllegalArgumentException(
          "write a class and a method, as in com.acme.Client.fetch, with no modifier or return type");
    }
    type = Glob.ofType(className);
    name = Glob.of(methodName);
    typePrefix =
        type.isExact() ? type.toString() : type.toString().substring(0, className.indexOf('*'));
  }

  /** Reads a pattern, or throws an IllegalArgumentException whose message does not quote it. */
  public static MethodPattern parse(String text) {
    return new MethodPattern(text.trim());
  }

  private static @Nullable List<String> parameters(String text) {
    if (!text.endsWith(")")) {
      throw new IllegalArgumentException(
          "the parameter list has no ')' at its end; inside [ ] or { }, put the pattern in quotes");
    }
    StringBuilder erased = new StringBuilder();
    int depth = 0;
    for (int i = 0; i < text.length() - 1; i++) {
      char c = text.charAt(i);
      if (c == '<' || (c == '>' && depth > 0)) {
        depth += c == '<' ? 1 : -1;
      } else if (depth == 0) {
        erased.append(c);
      }
    }
    String list = erased.toString().trim();
    if (list.equals("..")) {
      return null;
    }
    List<String> types = new ArrayList<>();
    for (String parameter : list.isEmpty() ? new String[0] : list.split(",", -1)) {
      String type = parameter.replace("...", "[]").replace(" []", "[]").trim();
      if (depth > 0 || !JavaNames.isDotted(type.replace("[]", ""), "")) {
        throw new IllegalArgumentException("list the parameters' types alone, as in (String, int)");
      }
      types.add(type.replace('$', '.'));
    }
    return types;
  }

  public boolean matchesType(String binaryClassName) {
    return type.matches(binaryClassName);
  }

  public boolean matchesName(String methodName) {
    return name.matches(methodName);
  }

  /**
   * Takes names like {@code java.lang.String} and {@code byte[]}. True when the pattern has no
   * list.
   */
  public boolean matchesParameters(List<String> binaryTypeNames) {
    if (parameters == null) {
      return true;
    }
    if (parameters.size() != binaryTypeNames.size()) {
      return false;
    }
    for (int i = 0; i < parameters.size(); i++) {
      String actual = binaryTypeNames.get(i).replace('$', '.');
      int start = actual.length() - parameters.get(i).length();
      if (!actual.endsWith(parameters.get(i)) || (start > 0 && actual.charAt(start - 1) != '.')) {
        return false;
      }
    }
    return true;
  }

  /** Whether the pattern has a list of this many parameters. */
  public boolean listsParameters(int count) {
    return parameters != null && parameters.size() == count;
  }

  /** The class name with every {@code $} as a dot, or null when it has a wildcard. */
  public @Nullable String exactType() {
    return type.isExact() ? typePrefix : null;
  }

  /** The class name up to its first wildcard, with every {@code $} as a dot. */
  public String typePrefix() {
    return typePrefix;
  }

  /** The method's name, or its wildcard. */
  public String name() {
    return name.toString();
  }

  public boolean hasExactName() {
    return name.isExact();
  }

  @Override
  public boolean mayReach(String target) {
    return matchesName(target.substring(target.lastIndexOf('.') + 1));
  }

  @Override
  public @Nullable String exactName() {
    return exactType();
  }

  @Override
  public boolean covers(CallPattern pattern) {
    if (!(pattern instanceof MethodPattern)) {
      return false;
    }
    MethodPattern other = (MethodPattern) pattern;
    return type.covers(other.type)
        && name.covers(other.name)
        && (parameters == null || parameters.equals(other.parameters));
  }

  @Override
  public String toString() {
    return text;
  }
}
