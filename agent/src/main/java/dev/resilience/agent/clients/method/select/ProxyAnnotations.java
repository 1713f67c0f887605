package dev.resilience.agent.clients.method.select;

import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds an annotation whose proxy would commit half the work of a failed attempt, or cache a
 * fallback. Following the connections cannot show that: an ORM may not have flushed the work yet.
 */
public final class ProxyAnnotations {
  /** These count in any package. */
  private static final List<String> SIMPLE_NAMES =
      Arrays.asList(
          "Transactional",
          "TransactionAttribute",
          "UnitOfWork",
          "WithTransaction",
          "Cacheable",
          "CachePut",
          "CacheResult",
          "Caching");

  /**
   * The container runs each method of these kinds of EJB in a transaction unless told otherwise.
   */
  private static final List<String> BEANS =
      Arrays.asList("Stateless", "Stateful", "Singleton", "MessageDriven");

  private ProxyAnnotations() {}

  /**
   * Returns the simple name of such an annotation on the method or its class, or null. Inherited
   * and composed annotations count.
   */
  public static @Nullable String find(ClassShape receiver, MethodShape method) {
    return find(receiver, method, ProxyAnnotations::commitsOrCaches);
  }

  /** Whether an annotation has the method's proxy run it on another thread. */
  static boolean makeAsync(ClassShape receiver, MethodShape method) {
    return find(receiver, method, name -> simpleName(name).matches("Async|Asynchronous")) != null;
  }

  private static boolean commitsOrCaches(String annotation) {
    boolean isEjb = annotation.startsWith("javax.ejb.") || annotation.startsWith("jakarta.ejb.");
    return SIMPLE_NAMES.contains(simpleName(annotation))
        || (isEjb && BEANS.contains(simpleName(annotation)));
  }

  private static String simpleName(String className) {
    return className.substring(
        Math.max(className.lastIndexOf('.'), className.lastIndexOf('$')) + 1);
  }

  private static @Nullable String find(
      ClassShape receiver, MethodShape method, Predicate<String> isWanted) {
    List<String> annotations = new ArrayList<>(method.annotations);
    for (ClassShape type : receiver.hierarchy()) {
      if (!type.isJdk() && method.isInheritable()) {
        annotations.addAll(type.annotations());
        for (MethodShape declared : type.methods()) {
          if (method.overrides(declared) || declared.overrides(method)) {
            annotations.addAll(declared.annotations);
          }
        }
      }
    }
    return among(annotations, receiver, isWanted, new HashSet<>());
  }

  private static @Nullable String among(
      List<String> annotations,
      ClassShape neighbour,
      Predicate<String> isWanted,
      Set<String> seen) {
    for (String annotation : annotations) {
      if (isWanted.test(annotation)) {
        return simpleName(annotation);
      }
      String composed =
          seen.add(annotation) && !annotation.startsWith("java.")
              ? among(neighbour.supertype(annotation).annotations(), neighbour, isWanted, seen)
              : null;
      if (composed != null) {
        return composed;
      }
    }
    return null;
  }
}
