package dev.resilience.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Weaves every method of real jars, which the pom lists. Most lack some of their dependencies, as
 * they do in applications, so advice that makes the verifier load one more class shows too.
 */
class HarmlessnessTest {
  private static final Map<String, byte[]> classPath = new HashMap<>();

  static List<Path> jars() throws IOException {
    try (Stream<Path> jars = Files.list(Path.of(System.getProperty("jars.to.weave")))) {
      return jars.sorted().toList();
    }
  }

  @BeforeAll
  static void readJars() throws IOException {
    for (Path jar : jars()) {
      classPath.putAll(classesOf(jar));
    }
  }

  @ParameterizedTest
  @MethodSource("jars")
  void aClassThatLinksAlsoLinksUnderOneOrTwoLayersOfAdvice(Path jar) throws IOException {
    Map<String, byte[]> own = classesOf(jar);
    Map<String, byte[]> files = new HashMap<>(classPath);
    files.putAll(own);
    WeavingLoader plain = new WeavingLoader(files, 0);
    WeavingLoader once = new WeavingLoader(files, 1);
    WeavingLoader twice = new WeavingLoader(files, 2);
    List<String> harmed = new ArrayList<>();
    int linked = 0;

    for (String name : own.keySet()) {
      Optional<Throwable> before = plain.link(name);
      linked += before.isEmpty() ? 1 : 0;
      for (WeavingLoader woven : List.of(once, twice)) {
        woven
            .link(name)
            .filter(after -> before.isEmpty() || before.get().getClass() != after.getClass())
            .ifPresent(after -> harmed.add(name + ": " + after));
      }
    }

    System.out.printf(
        "%s: %d classes, %d link as they are; %d methods woven, %d too large; %d harmed%n",
        jar.getFileName(), own.size(), linked, once.wovenMethods, once.tooLarge, harmed.size());
    assertThat(linked).isPositive();
    assertThat(twice.wovenMethods).isPositive();
    assertThat(harmed).isEmpty();
  }

  private static Map<String, byte[]> classesOf(Path jar) throws IOException {
    Map<String, byte[]> classes = new TreeMap<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        String name = entry.getName();
        if (name.endsWith(".class") && !name.contains("-")) {
          classes.put(
              name.substring(0, name.lastIndexOf('.')).replace('/', '.'),
              zip.getInputStream(entry).readAllBytes());
        }
      }
    }
    return classes;
  }
}
