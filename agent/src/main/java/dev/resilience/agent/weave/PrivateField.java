package dev.resilience.agent.weave;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.runtime.Causes;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A field of a client that its API does not show. It is found once, as the adapter is made. */
public final class PrivateField<T> {
  private final MethodHandle getter;
  private final Field field;

  public PrivateField(Class<?> owner, String name) throws ReflectiveOperationException {
    field = Privileged.get(() -> owner.getDeclaredField(name));
    MethodHandle direct = Access.lookup().unreflectGetter(field);
    getter =
        (Modifier.isStatic(field.getModifiers())
                ? MethodHandles.dropArguments(direct, 0, Object.class)
                : direct)
            .asType(MethodType.genericMethodType(1));
  }

  /** Returns null if this version of the class lacks the field. */
  public static <T> @Nullable PrivateField<T> ifAny(Class<?> owner, String name) {
    try {
      return new PrivateField<>(owner, name);
    } catch (ReflectiveOperationException absent) {
      return null;
    }
  }

  /** Looks in the class and its superclasses, and returns null if none has the field. */
  public static <T> @Nullable PrivateField<T> inherited(Class<?> type, String name) {
    PrivateField<T> own = ifAny(type, name);
    return own != null || type.getSuperclass() == null
        ? own
        : inherited(type.getSuperclass(), name);
  }

  public Class<?> type() {
    return field.getType();
  }

  @SuppressWarnings("unchecked") // Whoever names the field knows its type.
  public @Nullable T get(Object owner) {
    try {
      return (T) (Object) getter.invokeExact(owner);
    } catch (Throwable e) {
      throw Causes.unchecked(e);
    }
  }

  /** Reads a field that is never null. */
  public T require(Object owner) {
    return Objects.requireNonNull(get(owner));
  }

  public void set(Object owner, @Nullable T value) {
    try {
      Access.lookup().unreflectSetter(field).invoke(owner, value);
    } catch (Throwable e) {
      throw Causes.unchecked(e);
    }
  }
}
