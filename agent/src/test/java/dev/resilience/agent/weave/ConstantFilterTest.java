package dev.resilience.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.boot.ClassFiles;
import java.io.IOException;
import java.util.Arrays;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConstantFilterTest {
  private final ConstantFilter filter = new ConstantFilter();

  private static byte[] classWith(String constant) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V1_8, 0, "a/B", null, "java/lang/Object", null);
    writer.newConst(1L);
    writer.newConst(1.0);
    writer.newUTF8("");
    writer.newUTF8(constant);
    return writer.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "charge", "größe", "\uD835\uDC65", "lambda$main$0", "(I)V"})
  void findsATextOnlyOnceItHasBeenGivenIt(String text) {
    assertThat(filter.search(classWith(text))).isPositive();

    assertThat(filter.add(text)).isTrue();

    assertThat(filter.search(classWith(text))).isEqualTo(ConstantFilter.FOUND);
    assertThat(filter.add(text)).isFalse();
  }

  @Test
  void findsANestedClassByTheNameThatARuleGivesIt() {
    filter.add("shop.Outer.Inner");

    assertThat(filter.search(classWith("shop/Outer$Inner"))).isEqualTo(ConstantFilter.FOUND);
  }

  @ParameterizedTest
  @ValueSource(strings = {"java.lang.Math", "java.util.stream.Collectors", "org.h2.command.Parser"})
  void endsWhereTheConstantsDo(String className) throws IOException {
    byte[] file = ClassFiles.read(getClass().getClassLoader(), className);

    assertThat(filter.search(file)).isEqualTo(new ClassReader(file).header);
  }

  @Test
  void rulesOutNoFileThatItCannotRead() {
    byte[] unknownTag = classWith("x");
    unknownTag[10] = 2;

    assertThat(filter.search(unknownTag)).isEqualTo(ConstantFilter.FOUND);
    assertThat(filter.search(Arrays.copyOf(classWith("x"), 20))).isEqualTo(ConstantFilter.FOUND);
  }
}
