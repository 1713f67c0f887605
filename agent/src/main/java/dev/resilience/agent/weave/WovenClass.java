package dev.resilience.agent.weave;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/** Rewrites one class file with advice in the chosen methods; the others are copied as they are. */
final class WovenClass extends ClassVisitor {
  /** By name and descriptor, the outermost advice first. */
  private final Map<String, List<Site>> sites = new HashMap<>();

  private final Map<String, Integer> bodySlots = new HashMap<>();
  private final ClassReader reader;

  private WovenClass(ClassReader reader, ClassWriter writer) {
    super(Opcodes.ASM9, writer);
    this.reader = reader;
  }

  static byte[] write(ClassReader reader, List<Site> chosen) {
    ClassWriter writer = new ClassWriter(reader, 0);
    WovenClass woven = new WovenClass(reader, writer);
    for (Site site : chosen) {
      String key = site.method.name + site.method.descriptor;
      woven.sites.putIfAbsent(key, new ArrayList<>());
      Objects.requireNonNull(woven.sites.get(key)).add(site);
    }
    reader.accept(woven.new SlotCount(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    reader.accept(woven, ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodVisitor visitor = super.visitMethod(access, name, descriptor, signature, exceptions);
    List<Site> layers = sites.getOrDefault(name + descriptor, Collections.emptyList());
    boolean framed = reader.readUnsignedShort(6) >= Opcodes.V1_6;
    for (int i = 0; i < layers.size(); i++) {
      Site site = layers.get(i);
      int innerLayers = layers.size() - 1 - i;
      int slots =
          Objects.requireNonNull(bodySlots.get(name + descriptor))
              + innerLayers * Advice.addedSlots(site.method);
      visitor = new Advice(visitor, reader.getClassName(), site.method, site.number, slots, framed);
    }
    return visitor;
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
      if (!sites.containsKey(name + descriptor)) {
        return null;
      }
      return new MethodVisitor(api) {
        @Override
        public void visitMaxs(int maxStack, int maxLocals) {
          bodySlots.put(name + descriptor, maxLocals);
        }
      };
    }
  }
}
