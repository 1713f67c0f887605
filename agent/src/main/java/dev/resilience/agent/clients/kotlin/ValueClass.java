package dev.resilience.agent.clients.kotlin;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.clients.results.HeldTypes;
import dev.resilience.agent.weave.Fields;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * The value class that a suspend function returns. Such a function may return the value inside at
 * once, but it resumes its caller with an instance of the class.
 */
public final class ValueClass {
  private static final String RESULT = "kotlin.Result";
  private static final String FAILURE = "kotlin.Result$Failure";

  private final Type type;
  private final Method box;

  private ValueClass(Type type, Method box) {
    this.type = type;
    this.box = box;
  }

  /** Returns null for any other type. */
  public static @Nullable ValueClass of(Type type) {
    for (Method method : Privileged.get(HeldTypes.erased(type)::getDeclaredMethods)) {
      if (method.getName().equals("box-impl")) {
        return new ValueClass(type, method);
      }
    }
    return null;
  }

  /** The exception in a failed kotlin.Result, boxed or not; null for any other object. */
  public static @Nullable Throwable failureIn(@Nullable Object result) {
    String className = result == null ? null : result.getClass().getName();
    if (RESULT.equals(className)) {
      return failureIn(Fields.read(result, "value"));
    }
    return FAILURE.equals(className) ? (Throwable) Fields.read(result, "exception") : null;
  }

  /** Whether it is kotlin.Result, whose callers expect failures inside it. */
  public boolean isResult() {
    return box.getDeclaringClass().getName().equals(RESULT);
  }

  /** The type of the value inside. */
  public Class<?> content() {
    return isResult() ? HeldTypes.erased(HeldTypes.argumentOf(type)) : box.getParameterTypes()[0];
  }

  public @Nullable Object boxed(@Nullable Object value) {
    if (value == null ? !isResult() : box.getDeclaringClass().isInstance(value)) {
      return value;
    }
    try {
      return Access.lookup().unreflect(box).invoke(value);
    } catch (Throwable notOfThisClass) {
      throw new IllegalArgumentException(notOfThisClass);
    }
  }
}
