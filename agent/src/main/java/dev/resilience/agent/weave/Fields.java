package dev.resilience.agent.weave;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads private fields and getters by name, where versions differ. Each is looked up once. */
public final class Fields {
  private static final ClassValue<Map<String, Optional<PrivateField<Object>>>> FOUND =
      new MapPerClass<>();

  /** Getters by name, kept by their own class so that its loader can be collected. */
  private static final ClassValue<Map<String, MethodHandle>> GETTERS = new MapPerClass<>();

  private Fields() {}

  /** The value, or null if there is no owner or it has no such field. */
  public static @Nullable Object read(@Nullable Object owner, String name) {
    PrivateField<Object> field = owner == null ? null : find(owner, name);
    return owner == null || field == null ? null : field.get(owner);
  }

  /** Follows a chain of fields, through any {@link Optional}. Null if one is absent or empty. */
  public static @Nullable Object follow(@Nullable Object start, String... names) {
    Object value = start;
    for (String name : names) {
      value = read(value, name);
      value = value instanceof Optional ? ((Optional<?>) value).orElse(null) : value;
    }
    return value;
  }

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

  /** Calls a getter that returns a boolean. */
  public static boolean is(Object owner, String name) {
    return Boolean.TRUE.equals(call(owner, name));
  }

  /** Calls a getter, and returns null if there is no owner or the call fails. */
  public static @Nullable Object get(@Nullable Object owner, String getter) {
    try {
      return owner == null ? null : call(owner, getter);
    } catch (IllegalStateException | LinkageError absentOrFailed) {
      return null;
    }
  }

  /** The field in the owner's class or a superclass, or null if there is none. */
  public static @Nullable PrivateField<Object> find(Object owner, String name) {
    Class<?> type = owner.getClass();
    return FOUND
        .get(type)
        .computeIfAbsent(name, absent -> Optional.ofNullable(PrivateField.inherited(type, name)))
        .orElse(null);
  }
}
