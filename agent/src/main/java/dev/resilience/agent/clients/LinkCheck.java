package dev.resilience.agent.clients;

import dev.resilience.agent.boot.Access;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;

/**
 * Resolves every class and member that typed adapters refer to. The JVM would do that only at each
 * first use, and so find a missing method in the middle of the application's call.
 */
final class LinkCheck {
  // The tags of a constant pool.
  private static final int CLASS = 7;
  private static final int FIELD = 9;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;

  private final ClientLoader loader;

  /** The classes that have been checked. */
  final Set<String> seen = new HashSet<>();

  LinkCheck(ClientLoader loader) {
    this.loader = loader;
  }

  void check(String className) throws ReflectiveOperationException {
    if (!seen.add(className)) {
      return;
    }
    Class<?> type = Class.forName(className, false, loader);
    if (!loader.defines(className)) {
      return;
    }
    checkComplete(type);
    ClassReader reader = new ClassReader(loader.bytesOf(className));
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int item = 1; item < reader.getItemCount(); item++) {
      int at = reader.getItem(item);
      int tag = at == 0 ? 0 : reader.readByte(at - 1);
      if (tag == CLASS) {
        String name = reader.readUTF8(at, buffer).replace('/', '.');
        if (isOfInterest(name)) {
          check(name);
        }
      } else if (tag == FIELD || tag == METHOD || tag == INTERFACE_METHOD) {
        String owner = reader.readClass(at, buffer).replace('/', '.');
        int member = reader.getItem(reader.readUnsignedShort(at + 2));
        if (isOfInterest(owner)) {
          checkMember(
              Class.forName(owner, false, loader),
              tag,
              reader.readUTF8(member, buffer),
              reader.readUTF8(member + 2, buffer));
        }
      }
    }
  }

  private boolean isOfInterest(String name) {
    return loader.defines(name)
        || !(name.startsWith("[") || name.startsWith("java.") || ClientLoader.isAgents(name));
  }

  /** A later version may have added to an interface that an adapter implements. */
  private static void checkComplete(Class<?> type) throws NoSuchMethodException {
    if (!Modifier.isAbstract(type.getModifiers())) {
      for (Method method : type.getMethods()) {
        if (Modifier.isAbstract(method.getModifiers())) {
          throw new NoSuchMethodException(method.toString());
        }
      }
    }
  }

  private void checkMember(Class<?> owner, int tag, String name, String descriptor)
      throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = Access.lookup();
    MethodType type =
        MethodType.fromMethodDescriptorString(
            tag == FIELD ? "()" + descriptor : descriptor, loader);
    MethodHandle member;
    try {
      if (name.equals("<init>")) {
        member = lookup.findConstructor(owner, type);
      } else if (tag == FIELD) {
        member = lookup.findGetter(owner, name, type.returnType());
      } else {
        member = lookup.findVirtual(owner, name, type);
      }
    } catch (IllegalAccessException isStatic) {
      member =
          tag == FIELD
              ? lookup.findStaticGetter(owner, name, type.returnType())
              : lookup.findStatic(owner, name, type);
    }
    boolean visible =
        owner.getClassLoader() == loader
            || (lookup.revealDirect(member).getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED))
                != 0;
    if (!visible || (tag != FIELD && owner.isInterface() != (tag == INTERFACE_METHOD))) {
      throw new IllegalAccessException(owner.getName() + "." + name);
    }
  }
}
