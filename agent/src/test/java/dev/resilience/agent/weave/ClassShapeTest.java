package dev.resilience.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;

class ClassShapeTest {
  /** It has no class files, as the loader of a compiler that works in memory has none. */
  private final ClassLoader loader = new ClassLoader(null) {};

  private final List<String> asked = new ArrayList<>();
  private final Object question = new Object();

  private boolean isStock(ClassShape type) {
    asked.add(type.name);
    return type.name.equals("Stock");
  }

  private ClassShape loading(String name, String superclass, String... interfaces) {
    ClassWriter file = new ClassWriter(0);
    file.visit(Opcodes.V1_8, 0, name, null, superclass, interfaces);
    return new ClassShape(name, loader, null, file.toByteArray());
  }

  @Test
  void aClassThatLoadsAfterItsSubclassHasItsSupertypesThoughItHasNoFile() {
    assertThat(loading("Child", "Base").isA("Stock")).isFalse();

    assertThat(loading("Base", "java/lang/Object", "Stock").isA("Stock")).isTrue();
    assertThat(loading("Grandchild", "Child").isA("Stock")).isTrue();
  }

  @Test
  void aSupertypeIsTestedOnceForEachQuestion() {
    assertThat(loading("Base", "java/lang/Object").mayBeAny(this::isStock, question)).isFalse();
    assertThat(loading("Child", "Base").mayBeAny(this::isStock, question)).isFalse();
    assertThat(asked).containsExactly("Base", "Child");

    assertThat(loading("Child", "Base").mayBeAny(type -> type.name.equals("Base"), new Object()))
        .isTrue();
  }

  @Test
  void aSupertypeWithNoFileRulesNothingOut() {
    assertThat(loading("Child", "Base").mayBeAny(this::isStock, question)).isTrue();
  }

  @Test
  void aCircularHierarchyEndsTheSearch() {
    assertThat(loading("Self", "Self").mayBeAny(this::isStock, question)).isTrue();
  }
}
