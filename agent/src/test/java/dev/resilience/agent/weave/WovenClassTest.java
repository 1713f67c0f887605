package dev.resilience.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.boot.ClassFiles;
import java.util.Arrays;
import java.util.Map;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;

class WovenClassTest {
  @Test
  void onlyTheMethodThatHasNoRoomForTheAdviceIsLeftOut() {
    ClassWriter page = new ClassWriter(0);
    page.visit(Opcodes.V1_8, 0, "Page", null, "java/lang/Object", null);
    addMethod(page, "huge", 65_530);
    addMethod(page, "large", 60_000); // The advice's jumps over it need more than 16 bits.
    addMethod(page, "small", 1);
    WeavingLoader loader = new WeavingLoader(Map.of("Page", page.toByteArray()), 2);

    assertThat(loader.link("Page")).isEmpty();
    assertThat(loader.tooLarge).isOne();
  }

  @Test
  void aClassOfAFutureJavaIsWovenAndKeepsItsVersion() {
    ClassWriter page = new ClassWriter(0);
    page.visit(200, 0, "Page", null, "java/lang/Object", null);
    addMethod(page, "small", 1);
    byte[] file = page.toByteArray();
    ClassReader reader = ClassFiles.parse(file);
    WovenClass woven = new WovenClass(reader);
    woven.advise(Members.read(reader).methods.get(0), 0);

    byte[] written = woven.write();

    assertThat(written).hasSizeGreaterThan(file.length).startsWith(Arrays.copyOf(file, 8));
  }

  private static void addMethod(ClassWriter type, String name, int length) {
    MethodVisitor code = type.visitMethod(Opcodes.ACC_STATIC, name, "(J)V", null, null);
    code.visitCode();
    for (int i = 0; i < length; i++) {
      code.visitInsn(Opcodes.NOP);
    }
    code.visitInsn(Opcodes.RETURN);
    code.visitMaxs(0, 2);
  }
}
