package dev.resilience.agent.clients.method;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An argument inside a key. An object that the application refills for its next call stays equal to
 * itself, so this equals another only while its fields still hold what they held.
 */
final class Unchanged {
  private static final int MAX_DEPTH = 6;
  private static final int MAX_VALUES = 2000;

  private static final ClassValue<List<MethodHandle>> GETTERS =
      new ClassValue<List<MethodHandle>>() {
        @Override
        protected List<MethodHandle> computeValue(Class<?> type) {
          return Privileged.get(() -> gettersOf(type));
        }
      };

  private final Object value;
  private final int hash;
  private final List<@Nullable Object> content;

  /** Throws an unchecked exception if the fields cannot be read. */
  Unchanged(Object value) {
    this.value = value;
    this.hash = value.hashCode(); // First, since it may store itself in a field.
    this.content = contentOf(value);
  }

  /** Of what the fields hold now. It runs none of the application's code. */
  static long fingerprint(@Nullable Object root) {
    long sum = 0;
    for (Object part : contentOf(root)) {
      sum = sum * 0x9E3779B97F4A7C15L + Objects.hashCode(part);
    }
    return sum;
  }

  /** Breadth first, so that the bounds leave out only what lies far from the argument. */
  private static List<@Nullable Object> contentOf(@Nullable Object root) {
    List<@Nullable Object> content = new ArrayList<>();
    List<@Nullable Object> level = Collections.singletonList(root);
    for (int depth = 0; depth <= MAX_DEPTH; depth++) {
      List<@Nullable Object> next = new ArrayList<>();
      for (Object part : level) {
        content.add(describe(part));
        if (part != null && content.size() + next.size() < MAX_VALUES) {
          addInsides(part, next);
        }
      }
      level = next;
    }
    return content;
  }

  private static @Nullable Object describe(@Nullable Object part) {
    if (part == null
        || part instanceof Enum
        || part instanceof String
        || part instanceof Boolean
        || part instanceof Character) {
      return part;
    }
    boolean isValue =
        part instanceof Number
            || part instanceof CharSequence
            || part instanceof Date
            || part instanceof UUID
            || part.getClass().getName().startsWith("java.time.");
    return isValue && isJdk(part.getClass()) ? part.toString() : System.identityHashCode(part);
  }

  private static void addInsides(Object part, List<@Nullable Object> next) {
    if (part.getClass().isArray()) {
      for (int i = 0; i < Math.min(MAX_VALUES, Array.getLength(part)); i++) {
        next.add(Array.get(part, i));
      }
    } else if (isJdk(part.getClass()) && part instanceof Collection) {
      addInsides(((Collection<?>) part).toArray(), next);
    } else if (isJdk(part.getClass()) && part instanceof Map) {
      addInsides(((Map<?, ?>) part).keySet().toArray(), next);
      addInsides(((Map<?, ?>) part).values().toArray(), next);
    }
    for (MethodHandle getter : GETTERS.get(part.getClass())) {
      try {
        next.add((Object) getter.invokeExact(part));
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Through the agent's own lookup, which neither a module nor a security manager stops. */
  private static List<MethodHandle> gettersOf(Class<?> own) {
    List<MethodHandle> getters = new ArrayList<>();
    try {
      for (Class<?> type = own;
          !isJdk(type) && !own.isArray() && !Enum.class.isAssignableFrom(own);
          type = type.getSuperclass()) {
        for (Field field : type.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())) {
            getters.add(
                Access.lookup().unreflectGetter(field).asType(MethodType.genericMethodType(1)));
          }
        }
      }
    } catch (IllegalAccessException | LinkageError e) {
      throw new IllegalStateException(e);
    }
    return getters;
  }

  private static boolean isJdk(Class<?> type) {
    return type.getName().startsWith("java.") || Privileged.loaderOf(type) == null;
  }

  private boolean holds() {
    try {
      return value.hashCode() == hash && content.equals(contentOf(value));
    } catch (RuntimeException beingChanged) {
      return false;
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof Unchanged
            && holds()
            && ((Unchanged) other).holds()
            && value.equals(((Unchanged) other).value));
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
