package dev.resilience.agent.weave;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Finds the methods of a group that only ever return what another of the group has just returned.
 * Advice that is after the result alone can leave them out.
 */
public final class Shorthands extends ClassVisitor {
  private final String owner;

  /** By name and descriptor. */
  private final Map<String, MethodShape> group = new HashMap<>();

  private final Set<MethodShape> found = new HashSet<>();

  private Shorthands(String owner) {
    super(Opcodes.ASM9);
    this.owner = owner;
  }

  /** The group's methods must return objects. */
  public static Set<MethodShape> among(ClassShape type, Predicate<MethodShape> isInGroup) {
    Shorthands search = new Shorthands(type.name.replace('.', '/'));
    for (MethodShape method : type.methods()) {
      if (method.isWeavable() && isInGroup.test(method)) {
        search.group.put(method.name + method.descriptor, method);
      }
    }
    ClassReader file = type.reader();
    if (file != null && search.group.size() > 1) {
      file.accept(search, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }
    return search.found;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodShape method = group.get(name + descriptor);
    return method == null ? null : new Body(method);
  }

  /** Watches for each kind of instruction that could put another result on the stack. */
  private final class Body extends MethodVisitor {
    private final MethodShape method;
    private boolean hasOthersResult;
    private boolean returnsItsOwn;

    Body(MethodShape method) {
      super(Opcodes.ASM9);
      this.method = method;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String type, String name, String descriptor, boolean isInterface) {
      MethodShape called = type.equals(owner) ? group.get(name + descriptor) : null;
      hasOthersResult = called != null && !called.equals(method);
    }

    @Override
    public void visitInsn(int opcode) {
      returnsItsOwn |= opcode == Opcodes.ARETURN && !hasOthersResult;
      hasOthersResult = false;
    }

    @Override
    public void visitLabel(Label joined) {
      hasOthersResult = false;
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
      hasOthersResult = false;
    }

    @Override
    public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
      hasOthersResult = false;
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      hasOthersResult = false;
    }

    @Override
    public void visitEnd() {
      if (!returnsItsOwn) {
        found.add(method);
      }
    }
  }
}
