package dev.resilience.agent.weave;

import java.util.Map;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/**
 * Passes each chosen lambda to its site as it is made, in an array whose element the adapter may
 * replace. The added code has no branch, so it needs no frame and fits a constructor too.
 */
final class LambdaHook extends MethodVisitor {
  private static final int OWN_STACK = 3;

  /** The site of each instruction, by its name and descriptor. */
  private final Map<String, Integer> sites;

  private LambdaHook(MethodVisitor out, Map<String, Integer> sites) {
    super(Opcodes.ASM9, out);
    this.sites = sites;
  }

  /** With a constructor in its place, verifying the caller would load this class at each start. */
  static MethodVisitor around(MethodVisitor out, Map<String, Integer> sites) {
    return new LambdaHook(out, sites);
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    Integer site = sites.get(name + descriptor);
    if (site == null || !bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
      return;
    }
    emit(Opcodes.ICONST_1);
    super.visitTypeInsn(Opcodes.ANEWARRAY, "java/lang/Object");
    emit(Opcodes.DUP_X1, Opcodes.SWAP, Opcodes.ICONST_0, Opcodes.SWAP, Opcodes.AASTORE);
    emit(Opcodes.DUP);
    super.visitLdcInsn(site);
    emit(Opcodes.SWAP, Opcodes.ACONST_NULL, Opcodes.SWAP);
    super.visitMethodInsn(
        Opcodes.INVOKESTATIC,
        "java/lang/ResilienceHook",
        "enter",
        "(ILjava/lang/Object;[Ljava/lang/Object;)Ljava/lang/ResilienceCall;",
        false);
    emit(Opcodes.POP, Opcodes.ICONST_0, Opcodes.AALOAD);
    super.visitTypeInsn(Opcodes.CHECKCAST, Type.getReturnType(descriptor).getInternalName());
  }

  private void emit(int... opcodes) {
    for (int opcode : opcodes) {
      super.visitInsn(opcode);
    }
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    super.visitMaxs(maxStack + OWN_STACK, maxLocals);
  }
}
