package dev.resilience.agent.cli;

import dev.resilience.agent.boot.ClassFiles;
import dev.resilience.agent.weave.KotlinNames;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.rules.importer.JavaClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import net.bytebuddy.jar.asm.AnnotationVisitor;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** Reads a class file's methods and annotations. Neither it nor their types need be loadable. */
final class ClassOutline extends ClassVisitor {
  private final List<JavaClass.Annotation> annotations = new ArrayList<>();
  private final List<JavaClass.Method> methods = new ArrayList<>();

  private ClassOutline() {
    super(Opcodes.ASM9);
  }

  static JavaClass read(byte[] bytes) {
    ClassReader reader = ClassFiles.parse(bytes);
    ClassOutline outline = new ClassOutline();
    reader.accept(outline, ClassReader.SKIP_CODE);
    String superName = reader.getSuperName();
    return new JavaClass(
        reader.getClassName().replace('/', '.'),
        superName == null ? null : superName.replace('/', '.'),
        (reader.getAccess() & Opcodes.ACC_INTERFACE) != 0,
        outline.annotations,
        outline.methods);
  }

  @Override
  public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
    return annotation(descriptor, annotations::add);
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    if ((access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_BRIDGE)) != 0 || name.startsWith("<")) {
      return null;
    }
    List<JavaClass.Annotation> own = new ArrayList<>();
    boolean isKotlin = JavaClass.Annotation.find(annotations, KotlinNames.METADATA) != null;
    MethodShape shape = new MethodShape(access, name, descriptor, isKotlin);
    methods.add(
        new JavaClass.Method(
            shape.sourceName, access, shape.sourceParameterTypes(), shape.returnType(), own));
    return new MethodVisitor(api) {
      @Override
      public AnnotationVisitor visitAnnotation(String type, boolean visible) {
        return annotation(type, own::add);
      }
    };
  }

  private static AnnotationVisitor annotation(
      String descriptor, Consumer<JavaClass.Annotation> owner) {
    Map<String, List<Object>> attributes = new HashMap<>();
    owner.accept(new JavaClass.Annotation(Type.getType(descriptor).getClassName(), attributes));
    return new Attributes(attributes, "");
  }

  private static final class Attributes extends AnnotationVisitor {
    private final Map<String, List<Object>> attributes;

    /** The elements of an array come without a name. */
    private final String array;

    Attributes(Map<String, List<Object>> attributes, String array) {
      super(Opcodes.ASM9);
      this.attributes = attributes;
      this.array = array;
    }

    private List<Object> values(@Nullable String name) {
      return attributes.computeIfAbsent(name == null ? array : name, unused -> new ArrayList<>());
    }

    @Override
    public void visit(@Nullable String name, Object value) {
      values(name).add(value instanceof Type ? ((Type) value).getClassName() : value.toString());
    }

    @Override
    public void visitEnum(@Nullable String name, String descriptor, String value) {
      values(name).add(value);
    }

    @Override
    public AnnotationVisitor visitAnnotation(@Nullable String name, String descriptor) {
      return annotation(descriptor, values(name)::add);
    }

    @Override
    public AnnotationVisitor visitArray(String name) {
      return new Attributes(attributes, name);
    }
  }
}
