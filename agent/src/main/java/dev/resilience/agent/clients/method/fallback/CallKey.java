package dev.resilience.agent.clients.method.fallback;

import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.reflect.Array;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Tells whether two calls of a method are the same: the very receiver, and equal arguments. */
public final class CallKey {
  private final List<@Nullable Object> parts = new ArrayList<>();

  private CallKey() {}

  /** Null if an argument cannot be compared, so that another user's call might look the same. */
  public static @Nullable Object of(@Nullable Object receiver, @Nullable Object[] arguments) {
    CallKey key = new CallKey();
    key.parts.add(receiver == null ? null : new WeakIdentityMap.Identity(receiver));
    try {
      return key.add(arguments, 0) ? key.parts : null;
    } catch (RuntimeException thrownByArgument) {
      return null;
    }
  }

  /** Takes containers apart, so that changing one later does not change the key. */
  private boolean add(@Nullable Object value, int depth) {
    if (depth > 8 || parts.size() > 10_000) {
      return false;
    }
    if (value == null || value instanceof Enum || value instanceof Class) {
      return parts.add(value);
    }
    parts.add(value.getClass());
    if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      parts.add(length);
      for (int i = 0; i < length; i++) {
        if (!add(Array.get(value, i), depth + 1)) {
          return false;
        }
      }
      return true;
    }
    if (value instanceof URL) {
      // A URL's own equals asks DNS, and ignores the user name.
      return parts.add(value.toString());
    }
    if (value.getClass() == Properties.class) {
      // Its defaults are not among its entries.
      for (String name : new TreeSet<>(((Properties) value).stringPropertyNames())) {
        parts.add(name);
        parts.add(((Properties) value).getProperty(name));
      }
    }
    if (value.getClass().getName().startsWith("java.util.")) {
      if (value instanceof Optional) {
        return add(((Optional<?>) value).orElse(null), depth + 1);
      }
      if (value instanceof Collection) {
        return add(((Collection<?>) value).toArray(), depth + 1);
      }
      if (value instanceof Map) {
        return add(((Map<?, ?>) value).keySet(), depth + 1)
            && add(((Map<?, ?>) value).values(), depth + 1);
      }
    }
    return value.hashCode() != System.identityHashCode(value)
        && parts.add(new ArgumentSnapshot(value));
  }
}
