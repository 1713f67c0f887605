package dev.resilience.it.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Builds a copy of the agent's jar with the {@code tally} kind in it. It compiles the descriptor
 * and the client's folder from {@code src/new-kind}, and the product's list of kinds with one line
 * more.
 */
final class ExtendedAgent {
  private static final Path NEW_SOURCES = Path.of("src/new-kind");
  private static final Path KINDS =
      Path.of("../rules/src/main/java/dev/resilience/rules/kind/Kinds.java");

  /** The jar keeps its classes in this folder, and with the suffix {@code .classdata}. */
  private static final String ISOLATED = "/resilience-isolated";

  private final Path work = Build.newFolder();

  private ExtendedAgent() {}

  static Path build() {
    try {
      return new ExtendedAgent().buildJar();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path buildJar() throws IOException {
    List<Path> sources = new ArrayList<>(filesUnder(NEW_SOURCES));
    sources.add(
        withLine(
            KINDS,
            "public static final Kind<AddressPattern> TALLY = add(new TallyKind());",
            "private Kinds()"));

    Path jar = Files.copy(Build.agentJar(), work.resolve("resilience-agent.jar"));
    try (FileSystem inJar = FileSystems.newFileSystem(jar)) {
      Path product = work.resolve("product");
      Path added = work.resolve("added");
      for (String part : List.of("dev", "java")) {
        copy(inJar.getPath(ISOLATED, part), product.resolve(part), ".classdata", ".class");
      }
      compile(sources, product, added);
      copy(added, inJar.getPath(ISOLATED), ".class", ".classdata");
    }
    return jar;
  }

  private Path withLine(Path source, String line, String before) throws IOException {
    String text = Files.readString(source);
    assertThat(text).containsOnlyOnce(before);
    return Files.writeString(
        work.resolve(source.getFileName()), text.replace(before, line + "\n" + before));
  }

  /** Release 8 has no modules, which would hide the agent's types in {@code java.lang}. */
  private static void compile(List<Path> sources, Path product, Path classes) {
    String classPath = product + File.pathSeparator + System.getProperty("java.class.path");
    List<String> arguments = new ArrayList<>(List.of("--release", "8", "-proc:none"));
    arguments.addAll(List.of("-cp", classPath, "-d", classes.toString()));
    sources.forEach(source -> arguments.add(source.toString()));
    ByteArrayOutputStream messages = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, messages, messages, arguments.toArray(String[]::new));
    assertThat(status).as("%s", messages).isZero();
  }

  private static void copy(Path from, Path to, String oldSuffix, String newSuffix)
      throws IOException {
    for (Path file : filesUnder(from)) {
      Path copy = to.resolve(from.relativize(file).toString().replace(oldSuffix, newSuffix));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
    }
  }

  private static List<Path> filesUnder(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }
}
