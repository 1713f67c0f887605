package dev.resilience.agent.weave;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.AnnotationVisitor;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** A class file's methods, constructors and annotations. */
final class Members extends ClassVisitor {
  static final Members NONE = new Members();

  final List<MethodShape> methods = new ArrayList<>();
  final List<String> annotations = new ArrayList<>(0);

  /** The descriptors of the constructors. */
  final List<String> constructors = new ArrayList<>(1);

  private Members() {
    super(Opcodes.ASM9);
  }

  static Members read(ClassReader reader) {
    Members members = new Members();
    reader.accept(members, ClassReader.SKIP_CODE);
    for (MethodShape bridge : members.methods) {
      if ((bridge.access & Opcodes.ACC_BRIDGE) != 0) {
        int parameters = Type.getArgumentCount(bridge.descriptor);
        for (MethodShape method : members.methods) {
          if (method.name.equals(bridge.name)
              && Type.getArgumentCount(method.descriptor) == parameters) {
            method.bridges.add(bridge.signature());
          }
        }
      }
    }
    return members;
  }

  @Override
  public @Nullable AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
    annotations.add(Type.getType(descriptor).getClassName());
    return null;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    if (name.equals("<init>")) {
      constructors.add(descriptor);
    }
    if (name.startsWith("<")) {
      return null;
    }
    MethodShape method =
        new MethodShape(access, name, descriptor, annotations.contains(KotlinNames.METADATA));
    for (int i = 0; exceptions != null && i < exceptions.length; i++) {
      method.exceptions.add(exceptions[i].replace('/', '.'));
    }
    methods.add(method);
    return new MethodVisitor(api) {
      @Override
      public @Nullable AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
        method.annotations.add(Type.getType(annotation).getClassName());
        return null;
      }
    };
  }
}
