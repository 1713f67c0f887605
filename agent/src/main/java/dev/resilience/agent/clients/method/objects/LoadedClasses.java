package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.ClassFiles;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.PerClass;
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
  private static final int FIELD_TAG = 9;
  private static final int INTERFACE_METHOD_TAG = 11;

  /** The names of the classes in each class's constant pool. */
  private static final ClassValue<List<String>> MENTIONED =
      new PerClass<>(type -> namesIn(type, CLASS_TAG, CLASS_TAG));

  /** The fields and methods in each class's constant pool, each after its class and a dot. */
  private static final ClassValue<List<String>> MEMBERS =
      new PerClass<>(type -> namesIn(type, FIELD_TAG, INTERFACE_METHOD_TAG));

  private LoadedClasses() {}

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

  /** The fields and methods that a class and its superclasses outside the JDK use. */
  static List<String> membersUsedBy(Class<?> user) {
    List<String> used = new ArrayList<>();
    for (Class<?> type = user;
        type != null && !ClassFields.isJdk(type);
        type = type.getSuperclass()) {
      used.addAll(MEMBERS.get(type));
    }
    return used;
  }

  /** Returns null for a class whose file cannot be read, such as a generated one. */
  static @Nullable ClassReader fileOf(@Nullable ClassLoader loader, String className) {
    try {
      byte[] bytes = Privileged.get(() -> ClassFiles.read(loader, className));
      return bytes == null ? null : ClassFiles.parse(bytes);
    } catch (IOException unreadable) {
      return null;
    }
  }

  /** Names the entries of a class's constant pool whose tags lie in a range. */
  private static List<String> namesIn(Class<?> type, int firstTag, int lastTag) {
    List<String> names = new ArrayList<>();
    ClassReader file = fileOf(Privileged.loaderOf(type), type.getName());
    if (file == null) {
      return names;
    }
    char[] buffer = new char[file.getMaxStringLength()];
    for (int i = 1; i < file.getItemCount(); i++) {
      int item = file.getItem(i); // It is 0 for the second half of a long or a double.
      int tag = item == 0 ? 0 : file.readByte(item - 1);
      if (tag >= firstTag && tag <= lastTag) {
        String name = tag == CLASS_TAG ? file.readUTF8(item, buffer) : memberAt(file, item, buffer);
        names.add(name.replace('/', '.'));
      }
    }
    return names;
  }

  private static String memberAt(ClassReader file, int item, char[] buffer) {
    int nameAndType = file.getItem(file.readUnsignedShort(item + 2));
    return file.readClass(item, buffer) + "." + file.readUTF8(nameAndType, buffer);
  }
}
