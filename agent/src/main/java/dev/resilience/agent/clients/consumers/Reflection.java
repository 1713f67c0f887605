package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.PrivateField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads members of libraries that the agent is not compiled against, or that their API hides. */
public final class Reflection {
  /** Getters by name, kept by their own class so that its loader can be collected. */
  private static final ClassValue<Map<String, MethodHandle>> GETTERS =
      new ClassValue<Map<String, MethodHandle>>() {
        @Override
        protected Map<String, MethodHandle> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private Reflection() {}

  /** Calls a public method that has no parameters. What it throws becomes the cause. */
  public static @Nullable Object call(Object owner, String name) {
    try {
      Map<String, MethodHandle> known = GETTERS.get(owner.getClass());
      MethodHandle getter = known.get(name);
      if (getter == null) {
        getter =
            Access.lookup()
                .unreflect(Privileged.get(() -> owner.getClass().getMethod(name)))
                .asType(MethodType.genericMethodType(1));
        known.put(name, getter);
      }
      return (Object) getter.invokeExact(owner);
    } catch (Error error) {
      throw error;
    } catch (Throwable failure) {
      throw new IllegalStateException(failure);
    }
  }

  /** The same for a method that returns a boolean. */
  public static boolean is(Object owner, String name) {
    return Boolean.TRUE.equals(call(owner, name));
  }

  /** Follows a chain of fields, through any {@link Optional}. Null if one is absent or empty. */
  public static @Nullable Object follow(@Nullable Object start, String... fields) {
    Object value = start;
    for (String name : fields) {
      if (value == null) {
        return null;
      }
      PrivateField<Object> field = PrivateField.inherited(value.getClass(), name);
      value = field == null ? null : field.get(value);
      if (value instanceof Optional) {
        value = ((Optional<?>) value).orElse(null);
      }
    }
    return value;
  }
}
