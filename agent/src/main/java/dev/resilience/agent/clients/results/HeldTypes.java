package dev.resilience.agent.clients.results;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.Site;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the type of the value that a future, a publisher or a suspend function gives. */
public final class HeldTypes {
  private HeldTypes() {}

  /** The method of a proxy or a lambda has no generic signature, so its interface's is taken. */
  public static Type of(Site site) {
    Type found = find(site.type(), site.method.name, site.methodType().parameterArray());
    return found == null ? Object.class : found;
  }

  private static @Nullable Type find(Class<?> owner, String name, Class<?>[] parameters) {
    Type found = null;
    for (Method method : Privileged.get(owner::getDeclaredMethods)) {
      if (found == null
          && method.getName().equals(name)
          && Arrays.equals(method.getParameterTypes(), parameters)) {
        found = of(method);
      }
    }
    List<Class<?>> supertypes = new ArrayList<>(Arrays.asList(owner.getInterfaces()));
    supertypes.add(owner.getSuperclass());
    for (Class<?> supertype : supertypes) {
      if (found == null && supertype != null) {
        found = find(supertype, name, parameters);
      }
    }
    return found;
  }

  /** Returns null if the method's signature does not say. */
  public static @Nullable Type of(Method method) {
    Type[] parameters = method.getGenericParameterTypes();
    return argumentOf(
        isSuspending(method) ? parameters[parameters.length - 1] : method.getGenericReturnType());
  }

  /** Returns the first type argument, or null if there is none. */
  public static @Nullable Type argumentOf(Type type) {
    if (!(type instanceof ParameterizedType)) {
      return null;
    }
    Type argument = ((ParameterizedType) type).getActualTypeArguments()[0];
    if (argument instanceof WildcardType) {
      Type[] lower = ((WildcardType) argument).getLowerBounds();
      return lower.length > 0 ? lower[0] : ((WildcardType) argument).getUpperBounds()[0];
    }
    return argument;
  }

  public static Class<?> erased(@Nullable Type type) {
    Type raw = type instanceof ParameterizedType ? ((ParameterizedType) type).getRawType() : type;
    return raw instanceof Class ? (Class<?>) raw : Object.class;
  }

  public static boolean isSuspending(Method method) {
    Class<?>[] parameters = method.getParameterTypes();
    return parameters.length > 0
        && parameters[parameters.length - 1].getName().equals("kotlin.coroutines.Continuation");
  }
}
