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
    countSlots();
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

  /**
   * The advice's locals go after the body's, whose count a visitor learns only at the body's end.
   * So this method steps through the file's fields and methods to each {@code Code} attribute.
   */
  private void countSlots() {
    char[] buffer = new char[reader.getMaxStringLength()];
    int at = reader.header + 8 + 2 * reader.readUnsignedShort(reader.header + 6);
    for (int table = 0; table < 2; table++) {
      int members = reader.readUnsignedShort(at);
      at += 2;
      for (; members > 0; members--) {
        Chosen one = chosen.get(reader.readUTF8(at + 2, buffer) + reader.readUTF8(at + 4, buffer));
        int attributes = reader.readUnsignedShort(at + 6);
        at += 8;
        for (; attributes > 0; attributes--) {
          if (one != null && reader.readUTF8(at, buffer).equals("Code")) {
            one.bodySlots = reader.readUnsignedShort(at + 8);
          }
          at += 6 + reader.readInt(at + 2);
        }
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
}
