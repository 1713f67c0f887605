package dev.resilience.agent.boot;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The agent's way to private members, in the JDK and in clients. One package of the JDK is opened
 * for it, to the agent's own loader alone.
 */
public final class Access {
  private static volatile MethodHandles.@Nullable Lookup trusted;

  private Access() {}

  /** Has to be called before {@link #lookup}. */
  public static void obtain(Instrumentation instrumentation) throws ReflectiveOperationException {
    if (!isJava8()) {
      Method getModule = Class.class.getMethod("getModule");
      Map<String, Set<Object>> opens =
          Collections.singletonMap(
              "java.lang.invoke", Collections.singleton(getModule.invoke(Access.class)));
      Instrumentation.class
          .getMethod(
              "redefineModule",
              getModule.getReturnType(),
              Set.class,
              Map.class,
              Map.class,
              Set.class,
              Map.class)
          .invoke(
              instrumentation,
              getModule.invoke(Object.class),
              Collections.emptySet(),
              Collections.emptyMap(),
              opens,
              Collections.emptySet(),
              Collections.emptyMap());
    }
    Field field = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
    field.setAccessible(true);
    trusted = (MethodHandles.Lookup) field.get(null);
  }

  static boolean isJava8() {
    return System.getProperty("java.specification.version").startsWith("1.");
  }

  /** Finds any member of any class. */
  public static MethodHandles.Lookup lookup() {
    return Objects.requireNonNull(trusted);
  }
}
