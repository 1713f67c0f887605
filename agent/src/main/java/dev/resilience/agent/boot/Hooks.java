package dev.resilience.agent.boot;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** Defines the two classes that woven code refers to. Nothing that extends them may load before. */
public final class Hooks {
  private Hooks() {}

  public static void define() throws IOException, ReflectiveOperationException {
    for (String name : new String[] {"java.lang.ResilienceCall", "java.lang.ResilienceHook"}) {
      try {
        Class.forName(name, false, null);
      } catch (ClassNotFoundException notYet) {
        define(name, ClassFiles.read(Hooks.class.getClassLoader(), name));
      }
    }
  }

  /** Neither way prints a warning, as appending to the bootstrap class path would. */
  private static void define(String name, byte @Nullable [] bytes)
      throws ReflectiveOperationException {
    if (bytes == null) {
      throw new ClassNotFoundException(name);
    }
    if (Access.isJava8()) {
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      unsafe
          .getMethod(
              "defineClass",
              String.class,
              byte[].class,
              int.class,
              int.class,
              ClassLoader.class,
              ProtectionDomain.class)
          .invoke(instance.get(null), name, bytes, 0, bytes.length, null, null);
    } else {
      MethodHandles.Lookup.class
          .getMethod("defineClass", byte[].class)
          .invoke(Access.lookup().in(Object.class), (Object) bytes);
    }
  }
}
