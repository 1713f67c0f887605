package dev.resilience.it.http;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Libraries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.Remapper;
import net.bytebuddy.utility.OpenedClassReader;

/** Copies an Apache client and its drivers under other names, as the Shade plugin would. */
final class ShadedJar extends Remapper {
  private final Path folder = Build.newFolder();

  private ShadedJar() {
    super(OpenedClassReader.ASM_API);
  }

  /** A folder for the class path, with the classes of this library set. */
  static Path of(String libs) {
    ShadedJar shaded = new ShadedJar();
    try {
      shaded.copy(Build.applicationClasses().resolve("legacy/http"));
      for (Path jar : Libraries.jars(libs)) {
        try (FileSystem files = FileSystems.newFileSystem(jar)) {
          shaded.copy(files.getPath("/org"));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return shaded.folder;
  }

  static String driver(String name) {
    return name.replaceFirst("^(legacy.http.)Apache", "$1ShadedApache");
  }

  @Override
  public String map(String name) {
    return name.startsWith("org/apache/h") ? "org/apache/acme/shaded/" + name : driver(name);
  }

  private void copy(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        ClassReader reader = new ClassReader(Files.readAllBytes(file));
        ClassWriter writer = new ClassWriter(0);
        reader.accept(new ClassRemapper(writer, this), 0);
        Path copy = folder.resolve(map(reader.getClassName()) + ".class");
        Files.createDirectories(copy.getParent());
        Files.write(copy, writer.toByteArray());
      }
    }
  }
}
