package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.KotlinNames;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the application's classes and methods by the names that rules give. */
public final class ByName {
  private ByName() {}

  /** Loads a class, in whose name a nested class may follow a dot. */
  public static Class<?> load(String className, @Nullable ClassLoader loader)
      throws ClassNotFoundException {
    StringBuilder name = new StringBuilder(className);
    while (true) {
      try {
        return Class.forName(name.toString(), false, loader);
      } catch (ClassNotFoundException e) {
        if (name.indexOf(".") < 0) {
          throw new ClassNotFoundException(className, e);
        }
        name.setCharAt(name.lastIndexOf("."), '$');
      }
    }
  }

  /** Finds the methods of any access, the class's own first. */
  public static List<Method> named(Class<?> type, String name) {
    List<Method> found = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      found.addAll(Arrays.asList(Privileged.get(owner::getDeclaredMethods)));
    }
    found.addAll(Arrays.asList(type.getMethods()));
    found.removeIf(method -> !isNamed(method, name) || method.isBridge());
    return found;
  }

  /** Finds an instance method that has no parameters. */
  public static Optional<Method> getter(Class<?> type, String name) {
    return named(type, name).stream()
        .filter(method -> method.getParameterCount() == 0)
        .filter(method -> !Modifier.isStatic(method.getModifiers()))
        .findFirst();
  }

  private static boolean isNamed(Method method, String name) {
    String own = method.getName();
    if (!own.startsWith(name) || own.length() == name.length()) {
      return own.equals(name);
    }
    boolean isKotlin =
        own.indexOf('$') > 0
            && ClassShape.of(method.getDeclaringClass())
                .annotations()
                .contains(KotlinNames.METADATA);
    return KotlinNames.inSource(own, method.getModifiers(), isKotlin).equals(name);
  }
}
