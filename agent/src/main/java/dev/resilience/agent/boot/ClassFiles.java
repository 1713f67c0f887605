package dev.resilience.agent.boot;

import java.io.IOException;
import java.io.InputStream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.utility.StreamDrainer;
import org.jspecify.annotations.Nullable;

/** Reads a class's file without loading the class. */
public final class ClassFiles {
  /** The offset of the major version. */
  private static final int VERSION = 6;

  private ClassFiles() {}

  /** Also takes a file of a later Java than ASM knows, whose version ASM checks only at first. */
  public static ClassReader parse(byte[] file) {
    try {
      return new ClassReader(file);
    } catch (IllegalArgumentException ofALaterJava) {
      byte[] copy = file.clone();
      copy[VERSION] = 0;
      copy[VERSION + 1] = (byte) Opcodes.V1_8;
      ClassReader reader = new ClassReader(copy);
      System.arraycopy(file, VERSION, copy, VERSION, 2);
      return reader;
    }
  }

  /** Null for a class that has no file, such as a generated one. A null loader is the JDK's. */
  public static byte @Nullable [] read(@Nullable ClassLoader loader, String className)
      throws IOException {
    String resource = className.replace('.', '/') + ".class";
    try (InputStream in =
        loader == null
            ? ClassLoader.getSystemResourceAsStream(resource)
            : loader.getResourceAsStream(resource)) {
      return in == null ? null : StreamDrainer.DEFAULT.drain(in);
    }
  }
}
