package dev.resilience.agent.cli;

import dev.resilience.rules.importer.Application;
import dev.resilience.rules.importer.JavaClass;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the classes on a class path that mention a resilience library's annotations. */
final class AnnotatedClasses {
  /**
   * This finds the annotations among a class file's constants, which is far cheaper than parsing.
   */
  private static final Pattern MENTION =
      Pattern.compile(
          "L(io/github/resilience4j/\\w+/annotation|com/netflix/hystrix/contrib/javanica|org/springframework/retry/annotation|org/eclipse/microprofile/faulttolerance)/");

  private final ClassPath classes;
  private final Map<String, @Nullable JavaClass> parsed = new HashMap<>();

  AnnotatedClasses(ClassPath classes) {
    this.classes = classes;
  }

  Application application() {
    List<JavaClass> annotated = new ArrayList<>();
    for (String name : classes.names()) {
      byte[] bytes = classes.bytes(name);
      JavaClass type =
          bytes != null && MENTION.matcher(new String(bytes, StandardCharsets.ISO_8859_1)).find()
              ? find(name)
              : null;
      if (type != null) {
        annotated.add(type);
      }
    }
    return new Application(annotated, this::find);
  }

  private @Nullable JavaClass find(String name) {
    if (!parsed.containsKey(name)) {
      byte[] bytes = classes.bytes(name);
      try {
        parsed.put(name, bytes == null ? null : ClassOutline.read(bytes));
      } catch (RuntimeException damaged) {
        parsed.put(name, null);
        classes.warnUnreadable(name);
      }
    }
    return parsed.get(name);
  }
}
