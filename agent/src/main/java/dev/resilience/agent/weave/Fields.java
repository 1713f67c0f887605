package dev.resilience.agent.weave;

import dev.resilience.agent.boot.Access;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads private fields that only some versions of a client have. Each is looked up once. */
public final class Fields {
  private static final ClassValue<Map<String, Optional<PrivateField<Object>>>> FOUND =
      new ClassValue<Map<String, Optional<PrivateField<Object>>>>() {
        @Override
        protected Map<String, Optional<PrivateField<Object>>> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private Fields() {}

  /** The value, or null if there is no owner or it has no such field. */
  public static @Nullable Object read(@Nullable Object owner, String name) {
    PrivateField<Object> field = owner == null ? null : find(owner, name);
    return owner == null || field == null ? null : field.get(owner);
  }

  /** What a public method without parameters returns, or null if there is no owner or it fails. */
  public static @Nullable Object get(@Nullable Object owner, String getter) {
    try {
      return owner == null
          ? null
          : Access.lookup().unreflect(owner.getClass().getMethod(getter)).invoke(owner);
    } catch (Throwable absentOrFailed) {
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
