package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.ClassFiles;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.PrivateField;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import net.bytebuddy.jar.asm.ClassReader;
import org.jspecify.annotations.Nullable;

/** Asks the JVM about the application's classes, and neither loads nor initializes one. */
final class LoadedClasses {
  private static final int CLASS_TAG = 7;

  private static final MethodHandle AWAITS_INITIALIZATION = findShouldBeInitialized();

  /** The names of the classes in each class's constant pool. */
  private static final ClassValue<List<String>> MENTIONED =
      new ClassValue<List<String>>() {
        @Override
        protected List<String> computeValue(Class<?> type) {
          try {
            return namesIn(
                Privileged.get(() -> ClassFiles.read(type.getClassLoader(), type.getName())));
          } catch (IOException unreadable) {
            return new ArrayList<>();
          }
        }
      };

  private LoadedClasses() {}

  static boolean isInitialized(Class<?> type) {
    try {
      return !(boolean) AWAITS_INITIALIZATION.invokeExact(type);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** The classes that a class's code names, as far as its loader has been asked for them. */
  static List<Class<?>> usedBy(Class<?> user) throws Throwable {
    ClassLoader loader = Privileged.loaderOf(user);
    if (loader == null) {
      return new ArrayList<>();
    }
    MethodHandle find =
        Access.lookup()
            .findVirtual(
                ClassLoader.class,
                "findLoadedClass",
                MethodType.methodType(Class.class, String.class));
    List<Class<?>> used = new ArrayList<>();
    for (String name : MENTIONED.get(user)) {
      used.add((Class<?>) find.invokeExact(loader, name));
    }
    used.removeIf(Objects::isNull);
    return used;
  }

  private static List<String> namesIn(byte @Nullable [] bytes) {
    if (bytes == null) {
      return new ArrayList<>();
    }
    ClassReader file = ClassFiles.parse(bytes);
    char[] buffer = new char[file.getMaxStringLength()];
    List<String> names = new ArrayList<>();
    for (int i = 1; i < file.getItemCount(); i++) {
      int item = file.getItem(i); // It is 0 for the second half of a long or a double.
      if (item != 0 && file.readByte(item - 1) == CLASS_TAG) {
        names.add(file.readUTF8(item, buffer).replace('/', '.'));
      }
    }
    return names;
  }

  private static MethodHandle findShouldBeInitialized() {
    try {
      Class<?> unsafe = Privileged.get(LoadedClasses::unsafeClass);
      return Access.lookup()
          .findVirtual(
              unsafe, "shouldBeInitialized", MethodType.methodType(boolean.class, Class.class))
          .bindTo(new PrivateField<>(unsafe, "theUnsafe").require(unsafe));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Class<?> unsafeClass() throws ClassNotFoundException {
    try {
      return Class.forName("jdk.internal.misc.Unsafe");
    } catch (ClassNotFoundException java8) {
      return Class.forName("sun.misc.Unsafe");
    }
  }
}
