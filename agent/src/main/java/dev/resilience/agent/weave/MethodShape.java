package dev.resilience.agent.weave;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** A method as its class file declares it. Complete once its {@link Members} are read. */
public final class MethodShape {
  public final int access;
  public final String name;
  public final String descriptor;

  /** The name that rules know it by. It differs from {@link #name} for some Kotlin functions. */
  public final String sourceName;

  /** The classes in its throws clause. */
  public final List<String> exceptions = new ArrayList<>(0);

  /** Class names. */
  public final List<String> annotations = new ArrayList<>(0);

  /** The signatures of generic or covariant methods that it may override through a bridge. */
  final List<String> bridges = new ArrayList<>(0);

  MethodShape(int access, String name, String descriptor) {
    this(access, name, descriptor, false);
  }

  public MethodShape(int access, String name, String descriptor, boolean isInKotlinClass) {
    this.sourceName = KotlinNames.inSource(name, access, isInKotlinClass);
    this.access = access;
    this.name = name;
    this.descriptor = descriptor;
  }

  /** The name and the descriptor's parameters: "read([BII)". */
  public String signature() {
    return name + descriptor.substring(0, descriptor.indexOf(')') + 1);
  }

  /** Names like {@code java.lang.String} and {@code byte[]}. */
  public List<String> parameterTypes() {
    List<String> names = new ArrayList<>();
    for (Type type : Type.getArgumentTypes(descriptor)) {
      names.add(type.getClassName());
    }
    return names;
  }

  /** The same without the continuation of a Kotlin suspend function. */
  public List<String> sourceParameterTypes() {
    List<String> all = parameterTypes();
    return isSuspending() ? all.subList(0, all.size() - 1) : all;
  }

  /** Whether it is a Kotlin suspend function, whose last parameter the compiler has added. */
  public boolean isSuspending() {
    return descriptor.endsWith("Lkotlin/coroutines/Continuation;)Ljava/lang/Object;");
  }

  public String returnType() {
    return Type.getReturnType(descriptor).getClassName();
  }

  /** Whether it has a body that someone wrote. */
  public boolean isWeavable() {
    return (access
            & (Opcodes.ACC_ABSTRACT
                | Opcodes.ACC_NATIVE
                | Opcodes.ACC_SYNTHETIC
                | Opcodes.ACC_BRIDGE))
        == 0;
  }

  public boolean isInheritable() {
    return (access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) == 0;
  }

  /** Whether it is, or overrides, a method that a supertype declares. */
  public boolean overrides(MethodShape other) {
    return name.equals(other.name)
        && isInheritable()
        && other.isInheritable()
        && (signature().equals(other.signature()) || bridges.contains(other.signature()));
  }
}
