package dev.resilience.agent.weave;

import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** Writes the instructions between a value and the object that carries it through the hook. */
final class Boxing {
  /** By {@link Type#getSort}. */
  private static final String[] WRAPPERS = {
    "Void", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
  };

  private Boxing() {}

  static boolean isReference(Type type) {
    return type.getSort() >= Type.ARRAY;
  }

  static void box(MethodVisitor code, Type type) {
    if (!isReference(type)) {
      String wrapper = "java/lang/" + WRAPPERS[type.getSort()];
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          wrapper,
          "valueOf",
          "(" + type.getDescriptor() + ")L" + wrapper + ";",
          false);
    }
  }

  static void unbox(MethodVisitor code, Type type) {
    if (isReference(type)) {
      code.visitTypeInsn(Opcodes.CHECKCAST, type.getInternalName());
    } else if (type.getSort() == Type.VOID) {
      code.visitInsn(Opcodes.POP);
    } else {
      String wrapper = "java/lang/" + WRAPPERS[type.getSort()];
      code.visitTypeInsn(Opcodes.CHECKCAST, wrapper);
      code.visitMethodInsn(
          Opcodes.INVOKEVIRTUAL,
          wrapper,
          type.getClassName() + "Value",
          "()" + type.getDescriptor(),
          false);
    }
  }

  /** The instruction that pushes the type's default value. */
  static int zeroOf(Type type) {
    switch (type.getSort()) {
      case Type.FLOAT:
        return Opcodes.FCONST_0;
      case Type.LONG:
        return Opcodes.LCONST_0;
      case Type.DOUBLE:
        return Opcodes.DCONST_0;
      default:
        return isReference(type) ? Opcodes.ACONST_NULL : Opcodes.ICONST_0;
    }
  }

  /** How a stack map frame spells the type. */
  static Object inFrame(Type type) {
    switch (type.getSort()) {
      case Type.FLOAT:
        return Opcodes.FLOAT;
      case Type.LONG:
        return Opcodes.LONG;
      case Type.DOUBLE:
        return Opcodes.DOUBLE;
      default:
        return isReference(type) ? type.getInternalName() : Opcodes.INTEGER;
    }
  }
}
