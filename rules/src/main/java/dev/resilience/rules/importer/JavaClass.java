package dev.resilience.rules.importer;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an import needs of a class file. Types have binary names, as in {@code a.B$C[]}. */
public final class JavaClass {
  final String name;
  final @Nullable String superName;
  final boolean isInterface;
  final List<Annotation> annotations;
  final List<Method> methods;

  /** The methods are those written in the source: no constructor, bridge or lambda. */
  public JavaClass(
      String name,
      @Nullable String superName,
      boolean isInterface,
      List<Annotation> annotations,
      List<Method> methods) {
    this.name = name;
    this.superName = superName;
    this.isInterface = isInterface;
    this.annotations = annotations;
    this.methods = methods;
  }

  /** A method that a class declares. */
  public static final class Method {
    final String name;
    final int modifiers;
    final List<String> parameters;
    final String returnType;
    final List<Annotation> annotations;

    public Method(
        String name,
        int modifiers,
        List<String> parameters,
        String returnType,
        List<Annotation> annotations) {
      this.name = name;
      this.modifiers = modifiers;
      this.parameters = parameters;
      this.returnType = returnType;
      this.annotations = annotations;
    }

    String patternIn(JavaClass owner) {
      return owner.name
          + "."
          + name
          + parameters.stream()
              .map(type -> type.replaceFirst("^java\\.lang\\.(?=[A-Z])", ""))
              .collect(Collectors.joining(", ", "(", ")"));
    }
  }

  /** An annotation with the attributes that were written out. */
  public static final class Annotation {
    final String type;
    private final Map<String, List<Object>> attributes;

    /** Each value is a list, of annotations or of constants, enum names and class names as text. */
    public Annotation(String type, Map<String, List<Object>> attributes) {
      this.type = type;
      this.attributes = attributes;
    }

    public static @Nullable Annotation find(List<Annotation> annotations, String type) {
      return annotations.stream()
          .filter(annotation -> annotation.type.equals(type))
          .findFirst()
          .orElse(null);
    }

    <T> List<T> all(String attribute, Class<T> kind) {
      return attributes.getOrDefault(attribute, Collections.emptyList()).stream()
          .filter(kind::isInstance)
          .map(kind::cast)
          .collect(Collectors.toList());
    }

    String text(String attribute, String byDefault) {
      String text = String.join("", all(attribute, String.class));
      return text.trim().isEmpty() ? byDefault : text;
    }
  }
}
