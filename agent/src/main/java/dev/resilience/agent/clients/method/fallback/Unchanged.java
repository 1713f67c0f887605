package dev.resilience.agent.clients.method.fallback;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.net.URL;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An argument inside a key. An object that the application refills for its next call stays equal to
 * itself, so this equals another only while its fields still hold what they held. An argument's own
 * {@code equals} may leave out the field that names the user, so the fields must be alike too.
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

  private static List<@Nullable Object> contentOf(@Nullable Object root) {
    List<@Nullable Object> content = partsOf(root, MAX_DEPTH);
    for (int i = 0; i < content.size(); i++) {
      content.set(i, describe(content.get(i)));
    }
    return content;
  }

  /** Breadth first, so that the bounds leave out only what lies far from the root. */
  static List<@Nullable Object> partsOf(@Nullable Object root, int maxDepth) {
    List<@Nullable Object> parts = new ArrayList<>();
    parts.add(root);
    int next = 0;
    for (int depth = 0; depth < maxDepth; depth++) {
      for (int levelEnd = parts.size(); next < levelEnd && parts.size() < MAX_VALUES; next++) {
        Object part = parts.get(next);
        if (part != null) {
          addInsides(part, parts);
        }
      }
    }
    return parts;
  }

  /** A value is described by its text, and any other object by its identity, as an Integer. */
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
            || part instanceof URI
            || part instanceof URL
            || part instanceof Locale
            || part instanceof Principal
            || part.getClass().getName().startsWith("java.time.");
    return isValue && isJdk(part.getClass()) ? part.toString() : System.identityHashCode(part);
  }

  private static void addInsides(Object part, List<@Nullable Object> next) {
    if (part.getClass().isArray()) {
      for (int i = 0; i < Math.min(MAX_VALUES, Array.getLength(part)); i++) {
        next.add(Array.get(part, i));
      }
    } else if (part instanceof Optional) {
      next.add(((Optional<?>) part).orElse(null));
    } else if (part instanceof AtomicReference) {
      next.add(((AtomicReference<?>) part).get());
    } else if (isJdk(part.getClass()) && part instanceof Collection) {
      addInsides(((Collection<?>) part).toArray(), next);
    } else if (isJdk(part.getClass()) && part instanceof Map) {
      addInsides(((Map<?, ?>) part).keySet().toArray(), next);
      addInsides(((Map<?, ?>) part).values().toArray(), next);
    }
    for (MethodHandle getter : GETTERS.get(part.getClass())) {
      try {
        next.add((Object) getter.invokeExact(part));
      } catch (Error e) {
        throw e;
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

  private boolean hasTheValuesOf(Unchanged other) {
    if (content.size() != other.content.size()) {
      return false;
    }
    for (int i = 0; i < content.size(); i++) {
      if (!Objects.equals(valueAt(i), other.valueAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** Equal objects differ in identity, so all identities count as one. */
  private @Nullable Object valueAt(int index) {
    Object part = content.get(index);
    return part instanceof Integer ? Integer.class : part;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof Unchanged
            && hasTheValuesOf((Unchanged) other)
            && holds()
            && ((Unchanged) other).holds()
            && value.equals(((Unchanged) other).value));
  }

  @Override
  public int hashCode() {
    int sum = hash;
    for (int i = 0; i < content.size(); i++) {
      sum = 31 * sum + Objects.hashCode(valueAt(i));
    }
    return sum;
  }
}
