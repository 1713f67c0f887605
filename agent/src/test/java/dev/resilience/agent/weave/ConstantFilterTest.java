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
    assertThat(filter.search(classWith(text))).isZero();

    assertThat(filter.add(text, 4)).isTrue();

    assertThat(filter.search(classWith(text))).isEqualTo(4);
    assertThat(filter.add(text, 4)).isFalse();
  }

  @Test
  void tellsWhoIsLookingForTheTextsThatItFinds() {
    filter.add("charge", 1);
    filter.add("charge", 2);
    filter.add("refund", 4);
    filter.add("a.B", 8);

    assertThat(filter.search(classWith("charge"))).isEqualTo(1 | 2 | 8);
  }

  @Test
  void findsANestedClassByTheNameThatARuleGivesIt() {
    filter.add("shop.Outer.Inner", 4);

    assertThat(filter.search(classWith("shop/Outer$Inner"))).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "java.lang.Math",
        "java.util.stream.Collectors",
        "org.h2.command.Parser",
        "java.lang.String",
        "org.h2.jdbc.JdbcConnection"
      })
  void findsTheCountOfInterfacesPastTheConstants(String className) throws IOException {
    byte[] file = ClassFiles.read(getClass().getClassLoader(), className);

    boolean hasInterfaces = new ClassReader(file).getInterfaces().length > 0;
    assertThat(filter.search(file)).isEqualTo(hasInterfaces ? ConstantFilter.HAS_INTERFACES : 0);
  }

  @Test
  void rulesOutNoFileThatItCannotRead() {
    byte[] unknownTag = classWith("x");
    unknownTag[10] = 2;

    assertThat(filter.search(unknownTag)).isEqualTo(ConstantFilter.ALL_MARKS);
    assertThat(filter.search(Arrays.copyOf(classWith("x"), 20)))
        .isEqualTo(ConstantFilter.ALL_MARKS);
  }
}
