package dev.resilience.rules.importer;

import dev.resilience.rules.JavaNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The classes of the application whose configuration is imported. */
public final class Application {
  /** This stands for the application in an import with no class path. */
  public static final Application UNKNOWN = new Application(Collections.emptyList(), name -> null);

  private static final int MOST_ANCESTORS = 50;

  /** Subclasses come first, since a rule for a superclass's method also covers its overrides. */
  final List<JavaClass> annotated;

  private final Function<String, @Nullable JavaClass> byName;

  /** Takes the classes that may bear annotations of interest, and a way to find superclasses. */
  public Application(List<JavaClass> annotated, Function<String, @Nullable JavaClass> byName) {
    this.byName = byName;
    this.annotated = new ArrayList<>(annotated);
    Map<String, Integer> depths = new HashMap<>();
    for (JavaClass type : annotated) {
      depths.put(type.name, type.isInterface ? 0 : lineage(type).size());
    }
    this.annotated.sort(
        Comparator.<JavaClass>comparingInt(type -> -depths.getOrDefault(type.name, 0))
            .thenComparing(type -> type.name));
  }

  /** The class and those of its superclasses that are on the class path. */
  List<JavaClass> lineage(JavaClass type) {
    List<JavaClass> lineage = new ArrayList<>();
    JavaClass next = type;
    while (next != null && lineage.size() < MOST_ANCESTORS) {
      lineage.add(next);
      next = next.superName == null ? null : byName.apply(next.superName);
    }
    return lineage;
  }

  /** The methods of that name with the guarded method's parameters and at most one more. */
  List<JavaClass.Method> fallbacks(JavaClass type, JavaClass.Method guarded, String name) {
    int count = guarded.parameters.size();
    return lineage(type).stream()
        .flatMap(owner -> owner.methods.stream())
        .filter(method -> method.name.equals(name) && JavaNames.isDotted(name, ""))
        .filter(
            method ->
                method.parameters.size() == count
                    || (method.parameters.size() == count + 1
                        && isThrowable(method.parameters.get(count))))
        .filter(method -> method.parameters.subList(0, count).equals(guarded.parameters))
        .collect(Collectors.toList());
  }

  /** The JDK's classes are not on the class path, so the first unknown ancestor's name decides. */
  private boolean isThrowable(String name) {
    JavaClass type = byName.apply(name);
    List<JavaClass> known = type == null ? Collections.emptyList() : lineage(type);
    String last = known.isEmpty() ? name : String.valueOf(known.get(known.size() - 1).superName);
    return last.matches(".*(Throwable|Exception|Error)")
        || last.startsWith("io.github.resilience4j.");
  }

  /** Whether a rule can name the method. If not, the notes say so. */
  static boolean canName(JavaClass type, JavaClass.Method method, Notes notes) {
    boolean plain =
        JavaNames.isDotted(type.name + "." + method.name, "")
            && method.parameters.stream()
                .allMatch(name -> JavaNames.isDotted(name.replace("[]", ""), ""));
    if (!plain) {
      notes.add(
          Notes.quote(method.patternIn(type)) + " was left out: a rule cannot spell its name.");
    }
    return plain;
  }

  /** Lists the annotations that have no counterpart in the output. */
  void noteOthers(Notes notes) {
    for (JavaClass type : annotated) {
      noteOthers(type.annotations, type.name, notes);
      for (JavaClass.Method method : type.methods) {
        noteOthers(method.annotations, type.name + "." + method.name, notes);
      }
    }
  }

  private static void noteOthers(
      List<JavaClass.Annotation> annotations, String owner, Notes notes) {
    for (JavaClass.Annotation annotation : annotations) {
      if (annotation.type.matches(
          ".*\\.(javanica\\..*(HystrixCollapser|CacheResult)|springframework\\.retry\\.annotation\\.(Retryable|CircuitBreaker)|microprofile\\.faulttolerance\\.\\w+)")) {
        notes.add("@" + annotation.type + " on " + Notes.quote(owner) + " is not imported.");
      }
    }
  }
}
