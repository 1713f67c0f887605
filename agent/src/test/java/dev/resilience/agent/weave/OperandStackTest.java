package dev.resilience.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.boot.ClassFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.utility.OpenedClassReader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperandStackTest implements Opcodes {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "java.lang.Math",
        "java.math.BigDecimal",
        "java.util.DualPivotQuicksort",
        "java.util.concurrent.ForkJoinPool",
        "java.util.stream.Collectors",
        "org.h2.command.Parser",
        "org.h2.expression.function.DateTimeFunction"
      })
  void agreesWithEveryFrameThatTheCompilerWrote(String className) throws IOException {
    byte[] file = ClassFiles.read(getClass().getClassLoader(), className);
    OpenedClassReader.of(file, true)
        .accept(
            new ClassVisitor(ASM9) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String descriptor, String signature, String[] thrown) {
                return comparingAtFrames(name);
              }
            },
            ClassReader.EXPAND_FRAMES);
  }

  private static MethodVisitor comparingAtFrames(String method) {
    List<Integer> written = new ArrayList<>();
    OperandStack operands =
        new OperandStack(
            new MethodVisitor(ASM9) {
              @Override
              public void visitInsn(int opcode) {
                written.add(opcode);
              }
            });
    return new MethodVisitor(ASM9, operands) {
      @Override
      public void visitFrame(int type, int localCount, Object[] locals, int count, Object[] stack) {
        List<Integer> expected = new ArrayList<>();
        for (int i = count - 1; i >= 0; i--) {
          expected.add(LONG.equals(stack[i]) || DOUBLE.equals(stack[i]) ? POP2 : POP);
        }
        written.clear();
        operands.drain();
        assertThat(written).as(method).isEqualTo(expected);
        super.visitFrame(type, localCount, locals, count, stack);
      }
    };
  }

  @ParameterizedTest
  @ValueSource(ints = {V1_4, V1_8})
  void aMethodThatReturnsWithOperandsLeftLinksOnceWoven(int version) {
    ClassWriter type = new ClassWriter(version == V1_8 ? ClassWriter.COMPUTE_FRAMES : 0);
    type.visit(version, 0, "Untidy", null, "java/lang/Object", null);
    MethodVisitor code = type.visitMethod(ACC_STATIC, "run", "(I)J", null, null);
    Label other = new Label();
    for (int opcode : new int[] {ICONST_0, DCONST_1, ACONST_NULL, DUP_X2, LCONST_1, DUP2_X1}) {
      code.visitInsn(opcode);
    }
    code.visitVarInsn(ILOAD, 0);
    code.visitJumpInsn(IFEQ, other);
    code.visitInsn(LRETURN);
    code.visitLabel(other);
    code.visitLdcInsn(2L);
    code.visitInsn(LRETURN);
    code.visitMaxs(12, 1);

    assertThat(new WeavingLoader(Map.of("Untidy", type.toByteArray()), 2).link("Untidy")).isEmpty();
  }
}
