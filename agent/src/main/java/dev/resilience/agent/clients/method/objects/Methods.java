package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Privileged;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finds the application's methods by name. */
public final class Methods {
  private Methods() {}

  /** Of any access, the class's own first. */
  public static List<Method> named(Class<?> type, String name) {
    List<Method> found = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      found.addAll(Arrays.asList(Privileged.get(owner::getDeclaredMethods)));
    }
    found.addAll(Arrays.asList(type.getMethods()));
    found.removeIf(method -> !method.getName().equals(name) || method.isBridge());
    return found;
  }
}
