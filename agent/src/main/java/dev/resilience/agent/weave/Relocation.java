package dev.resilience.agent.weave;

import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.Remapper;

/**
 * The prefix that a shaded jar has put before Apache's packages, as in {@code
 * wiremock.org.apache.hc}. It is empty for a library that is where its makers put it.
 */
public final class Relocation {
  private final String prefix;

  private Relocation(String prefix) {
    this.prefix = prefix;
  }

  public static Relocation of(String className) {
    return new Relocation(className.substring(0, prefixLength(className)));
  }

  public static String originalName(String className) {
    return className.substring(prefixLength(className));
  }

  /** The last {@code org.apache} counts, since a prefix may be an Apache project's own package. */
  private static int prefixLength(String className) {
    return className.lastIndexOf(".org.apache.") + 1;
  }

  String originalSignature(String signature) {
    return signature.replace(prefix.replace('.', '/') + "org/apache/", "org/apache/");
  }

  public String apply(String className) {
    return className.startsWith("org.apache.") ? prefix + className : className;
  }

  /** Has code that was compiled against the library use this copy of it. */
  public byte[] apply(byte[] classFile) {
    return prefix.isEmpty() ? classFile : new Renaming().rewrite(classFile);
  }

  private final class Renaming extends Remapper {
    Renaming() {
      super(Opcodes.ASM9);
    }

    byte[] rewrite(byte[] classFile) {
      ClassWriter writer = new ClassWriter(0);
      new ClassReader(classFile).accept(new ClassRemapper(writer, this), 0);
      return writer.toByteArray();
    }

    @Override
    public String map(String internalName) {
      return apply(internalName.replace('/', '.')).replace('.', '/');
    }
  }
}
