package dev.resilience.agent.weave;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodTooLargeException;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/** Rewrites one class file with advice in the chosen methods; the others are copied as they are. */
final class WovenClass {
  /** The names of methods that {@link #write} left out, since the advice would not fit in 64 KB. */
  final List<String> tooLarge = new ArrayList<>(0);

  private final ClassReader reader;

  /** By name and descriptor. */
  private final Map<String, Chosen> chosen = new HashMap<>();

  /** The site of each lambda that is to be wrapped, by its instruction's name and descriptor. */
  private final Map<String, Integer> lambdas = new HashMap<>();

  private static final class Chosen {
    final MethodShape method;
    final List<Integer> sites = new ArrayList<>(1);
    int bodySlots;

    Chosen(MethodShape method) {
      this.method = method;
    }
  }

  WovenClass(ClassReader reader) {
    this.reader = reader;
  }

  /** A method's outermost advice comes first. */
  void advise(MethodShape method, int site) {
    String key = method.name + method.descriptor;
    chosen.putIfAbsent(key, new Chosen(method));
    Objects.requireNonNull(chosen.get(key)).sites.add(site);
  }

  void wrapLambda(MethodShape lambda, int site) {
    lambdas.put(lambda.name + lambda.descriptor, site);
  }

  byte[] write() {
    reader.accept(new SlotCount(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    while (true) {
      ClassWriter writer = new ClassWriter(reader, 0);
      reader.accept(new Rewrite(writer), ClassReader.EXPAND_FRAMES);
      try {
        return writer.toByteArray();
      } catch (MethodTooLargeException large) {
        if (chosen.remove(large.getMethodName() + large.getDescriptor()) == null) {
          throw large;
        }
        tooLarge.add(large.getMethodName());
      }
    }
  }

  private final class Rewrite extends ClassVisitor {
    Rewrite(ClassWriter writer) {
      super(Opcodes.ASM9, writer);
    }

    @Override
    public MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      MethodVisitor visitor = super.visitMethod(access, name, descriptor, signature, exceptions);
      Chosen one = chosen.get(name + descriptor);
      int version = reader.readUnsignedShort(6);
      for (int i = 0; one != null && i < one.sites.size(); i++) {
        int innerLayers = one.sites.size() - 1 - i;
        int slots = one.bodySlots + innerLayers * Advice.addedSlots(one.method);
        visitor =
            new Advice(
                visitor, reader.getClassName(), one.method, one.sites.get(i), slots, version);
      }
      return lambdas.isEmpty() ? visitor : LambdaHook.around(visitor, lambdas);
    }
  }

  /** The advice's locals go after the body's, whose count a visitor learns only at the end. */
  private final class SlotCount extends ClassVisitor {
    SlotCount() {
      super(Opcodes.ASM9);
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      Chosen one = chosen.get(name + descriptor);
      if (one == null) {
        return null;
      }
      return new MethodVisitor(api) {
        @Override
        public void visitMaxs(int maxStack, int maxLocals) {
          one.bodySlots = maxLocals;
        }
      };
    }
  }
}
