package dev.resilience.it.brokers;

import dev.resilience.it.harness.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** Turns an application of {@code javax.jms} into one of {@code jakarta.jms}. */
public final class Jakarta {
  private Jakarta() {}

  /** Returns a folder with a copy of the class, in the same package and under a new simple name. */
  public static Path copyOf(String className, String newName) throws IOException {
    String original = className.replace('.', '/');
    String renamed = original.substring(0, original.lastIndexOf('/') + 1) + newName;
    Remapper names =
        new Remapper() {
          @Override
          public String map(String name) {
            return name.replace("javax/jms", "jakarta/jms").replace(original, renamed);
          }
        };
    byte[] bytes = Files.readAllBytes(Build.applicationClasses().resolve(original + ".class"));
    ClassWriter copy = new ClassWriter(0);
    new ClassReader(bytes).accept(new ClassRemapper(copy, names), 0);
    Path folder = Build.newFolder();
    Path file = folder.resolve(renamed + ".class");
    Files.createDirectories(file.getParent());
    Files.write(file, copy.toByteArray());
    return folder;
  }
}
