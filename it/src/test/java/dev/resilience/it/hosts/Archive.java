package dev.resilience.it.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.it.harness.Build;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Packs a jar or a WAR. Nothing is compressed, as Spring Boot demands of nested jars. */
final class Archive {
  private final Path file;
  private final FileSystem zip;

  Archive(String name) throws IOException {
    file = Build.newFolder().resolve(name);
    zip = FileSystems.newFileSystem(file, Map.of("create", "true", "noCompression", "true"));
  }

  Archive text(String name, String text) throws IOException {
    return bytes(name, text.getBytes(UTF_8));
  }

  Archive bytes(String name, byte[] content) throws IOException {
    Path entry = zip.getPath("/", name);
    Files.createDirectories(entry.getParent());
    Files.write(entry, content);
    return this;
  }

  Archive applicationClasses(String folder) throws IOException {
    return tree(folder, Build.applicationClasses(), "legacy");
  }

  /** Copies one folder of another jar. */
  Archive unpacked(Path jar, String folder) throws IOException {
    try (FileSystem other = FileSystems.newFileSystem(jar)) {
      return tree("", other.getPath("/"), folder);
    }
  }

  Archive jars(String folder, List<Path> jars) throws IOException {
    for (Path jar : jars) {
      bytes(folder + jar.getFileName(), Files.readAllBytes(jar));
    }
    return this;
  }

  Path write() throws IOException {
    zip.close();
    return file;
  }

  private Archive tree(String into, Path root, String folder) throws IOException {
    try (Stream<Path> files = Files.walk(root.resolve(folder))) {
      for (Path one : files.filter(Files::isRegularFile).toList()) {
        bytes(into + root.relativize(one), Files.readAllBytes(one));
      }
    }
    return this;
  }
}
