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

  /** A way to a loader's files that is quicker than asking it for a resource. */
  public interface Source {
    /** Returns null if the file is not to be had in this way. */
    byte @Nullable [] find(String path) throws IOException;
  }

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
    return read(loader, className, null);
  }

  /** Tries the source first. Users of BlockHound allow this method, so every read passes here. */
  public static byte @Nullable [] read(
      @Nullable ClassLoader loader, String className, @Nullable Source first) throws IOException {
    String resource = className.replace('.', '/') + ".class";
    byte[] found = first == null ? null : first.find(resource);
    if (found != null) {
      return found;
    }
    try (InputStream in =
        loader == null
            ? ClassLoader.getSystemResourceAsStream(resource)
            : loader.getResourceAsStream(resource)) {
      return in == null ? null : StreamDrainer.DEFAULT.drain(in);
    }
  }
}
