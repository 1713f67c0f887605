package dev.resilience.agent.weave;

import java.util.HashMap;
import java.util.Map;
import net.bytebuddy.jar.asm.ConstantDynamic;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Follows the sizes of the values on a method's operand stack, so that it can be emptied. Byte
 * Buddy's {@code StackAwareMethodVisitor} does the same, but has each start load 40 more classes.
 */
final class OperandStack extends MethodVisitor implements Opcodes {
  /** Has a character for each slot. A 2 is half of a long or a double. */
  private final StringBuilder slots = new StringBuilder();

  /** The stack at each target of a jump, for class files that have no frames. */
  private final Map<Label, String> atTargets = new HashMap<>();

  OperandStack(MethodVisitor out) {
    super(ASM9, out);
  }

  /** Writes the instructions that drop every operand. */
  void drain() {
    while (slots.length() > 0) {
      visitInsn(sizeOfTop() == 2 ? POP2 : POP);
    }
  }

  private int sizeOfTop() {
    return slots.charAt(slots.length() - 1) - '0';
  }

  /** Pops so many values, and pushes one of the given size. Dead code may pop what is not there. */
  private void replace(int values, int size) {
    for (int i = 0; i < values && slots.length() > 0; i++) {
      slots.setLength(Math.max(0, slots.length() - sizeOfTop()));
    }
    for (int i = 0; i < size; i++) {
      slots.append((char) ('0' + size));
    }
  }

  @Override
  public void visitInsn(int opcode) {
    super.visitInsn(opcode);
    if (opcode >= ACONST_NULL && opcode <= DCONST_1) {
      replace(0, opcode == LCONST_0 || opcode == LCONST_1 || opcode >= DCONST_0 ? 2 : 1);
    } else if (opcode >= IALOAD && opcode <= SALOAD) {
      replace(2, opcode == LALOAD || opcode == DALOAD ? 2 : 1);
    } else if (opcode >= IASTORE && opcode <= SASTORE) {
      replace(3, 0);
    } else if (opcode == POP || opcode == POP2) {
      slots.setLength(Math.max(0, slots.length() - (opcode == POP ? 1 : 2)));
    } else if (opcode >= DUP && opcode <= DUP2_X2) {
      int copied = Math.max(0, slots.length() - (opcode < DUP2 ? 1 : 2));
      slots.insert(Math.max(0, copied - (opcode - DUP) % 3), slots.substring(copied));
    } else if ((opcode >= IADD && opcode <= DREM) || (opcode >= ISHL && opcode <= LXOR)) {
      replace(1, 0); // The result has the size of the first operand.
    } else if (opcode >= I2L && opcode <= I2S) {
      boolean toLong = opcode == I2L || opcode == F2L || opcode == D2L;
      replace(1, toLong || opcode == I2D || opcode == L2D || opcode == F2D ? 2 : 1);
    } else if (opcode >= LCMP && opcode <= DCMPG) {
      replace(2, 1);
    } else if (opcode == ATHROW || opcode == MONITORENTER || opcode == MONITOREXIT) {
      replace(1, 0);
    }
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    super.visitIntInsn(opcode, operand);
    replace(opcode == NEWARRAY ? 1 : 0, 1);
  }

  @Override
  public void visitVarInsn(int opcode, int slot) {
    super.visitVarInsn(opcode, slot);
    if (opcode <= ALOAD) {
      replace(0, opcode == LLOAD || opcode == DLOAD ? 2 : 1);
    } else if (opcode != RET) {
      replace(1, 0);
    }
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    super.visitTypeInsn(opcode, type);
    replace(opcode == NEW ? 0 : 1, 1);
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    super.visitMultiANewArrayInsn(descriptor, dimensions);
    replace(dimensions, 1);
  }

  @Override
  public void visitLdcInsn(Object value) {
    super.visitLdcInsn(value);
    int size = value instanceof Long || value instanceof Double ? 2 : 1;
    replace(0, value instanceof ConstantDynamic ? ((ConstantDynamic) value).getSize() : size);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    super.visitFieldInsn(opcode, owner, name, descriptor);
    int receivers = opcode == GETFIELD || opcode == PUTFIELD ? 1 : 0;
    if (opcode == GETFIELD || opcode == GETSTATIC) {
      replace(receivers, Type.getType(descriptor).getSize());
    } else {
      replace(receivers + 1, 0);
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    call(opcode == INVOKESTATIC ? 0 : 1, descriptor);
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    call(0, descriptor);
  }

  private void call(int receivers, String descriptor) {
    int sizes = Type.getArgumentsAndReturnSizes(descriptor); // It counts a receiver in any case.
    slots.setLength(Math.max(0, slots.length() - (sizes >> 2) + 1 - receivers));
    replace(0, sizes & 3);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    super.visitJumpInsn(opcode, target);
    boolean compares = opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE;
    replace(opcode == GOTO || opcode == JSR ? 0 : compares ? 2 : 1, 0);
    atTargets.put(target, opcode == JSR ? slots + "1" : slots.toString());
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... cases) {
    super.visitTableSwitchInsn(min, max, otherwise, cases);
    branch(otherwise, cases);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
    super.visitLookupSwitchInsn(otherwise, keys, cases);
    branch(otherwise, cases);
  }

  private void branch(Label otherwise, Label[] cases) {
    replace(1, 0);
    atTargets.put(otherwise, slots.toString());
    for (Label target : cases) {
      atTargets.put(target, slots.toString());
    }
  }

  @Override
  public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
    super.visitTryCatchBlock(start, end, handler, type);
    atTargets.put(handler, "1");
  }

  /** Only a jump back reaches the body of some loops, which has the stack of the jump past it. */
  @Override
  public void visitLabel(Label label) {
    super.visitLabel(label);
    String known = atTargets.get(label);
    if (known != null) {
      slots.replace(0, slots.length(), known);
    }
  }

  @Override
  public void visitFrame(
      int type, int localCount, Object[] locals, int stackCount, Object[] stack) {
    super.visitFrame(type, localCount, locals, stackCount, stack);
    slots.setLength(0);
    for (int i = 0; i < stackCount; i++) {
      replace(0, LONG.equals(stack[i]) || DOUBLE.equals(stack[i]) ? 2 : 1);
    }
  }
}
