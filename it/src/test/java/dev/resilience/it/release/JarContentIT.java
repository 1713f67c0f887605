package dev.resilience.it.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

class JarContentIT {
  private static final String ISOLATED = "resilience-isolated/";
  private static final String LICENSES = "META-INF/licenses/";
  private static final List<String> OURS = List.of("dev/resilience/", "java/lang/Resilience");
  private static final List<String> LAUNCHER =
      List.of("dev/resilience/agent/boot/IsolatedLoader", "dev/resilience/agent/boot/Launcher");

  /**
   * Jackson's parsers of numbers, since the agent only writes JSON; annotations that only tools
   * read; and Prometheus's exemplars, which need a tracer.
   */
  private static final List<String> NEVER_LOADED =
      List.of(
          "com/fasterxml/jackson/core/internal/shaded/fdp/",
          "net/bytebuddy/build/",
          "net/bytebuddy/utility/nullability/",
          "io/prometheus/metrics/annotations/",
          "io/prometheus/metrics/tracer/initializer/");

  private static final Map<String, byte[]> entries = new TreeMap<>();
  private static final Set<LocalDateTime> times = new HashSet<>();

  /** A row of the index of licences. */
  private record Library(String licence, String folder, List<String> texts) {}

  @BeforeAll
  static void read() throws IOException {
    try (ZipInputStream jar = new ZipInputStream(Files.newInputStream(Build.agentJar()))) {
      for (ZipEntry entry = jar.getNextEntry(); entry != null; entry = jar.getNextEntry()) {
        if (!entry.isDirectory()) {
          entries.put(entry.getName(), jar.readAllBytes());
        }
        times.add(entry.getTimeLocal());
      }
    }
  }

  private static String licenceFile(String name) {
    assertThat(entries.containsKey(LICENSES + name)).as("the jar has %s", name).isTrue();
    return new String(entries.get(LICENSES + name), UTF_8);
  }

  private static List<Library> libraries() {
    return licenceFile("README.md")
        .lines()
        .filter(line -> line.startsWith("| "))
        .skip(1)
        .map(line -> line.split(" *\\| *", -1))
        .map(c -> new Library(c[2], c[3], c[4].isEmpty() ? List.of() : List.of(c[4].split(" "))))
        .toList();
  }

  private static Stream<String> isolated() {
    return entries.keySet().stream()
        .filter(name -> name.startsWith(ISOLATED))
        .map(name -> name.substring(ISOLATED.length()));
  }

  private static Stream<ClassReader> classes() {
    return entries.entrySet().stream()
        .filter(entry -> entry.getKey().matches(".*\\.class(data)?"))
        .map(entry -> new ClassReader(entry.getValue()));
  }

  private static List<String> folders() {
    return Stream.concat(OURS.stream(), libraries().stream().map(Library::folder)).toList();
  }

  @Test
  void theClassPathSeesOnlyTheLauncher() {
    assertThat(entries.keySet())
        .filteredOn(name -> name.endsWith(".class") || !name.startsWith(ISOLATED))
        .filteredOn(name -> !name.startsWith(LICENSES) && !name.equals("META-INF/MANIFEST.MF"))
        .map(name -> name.replace(".class", ""))
        .isEqualTo(LAUNCHER);
  }

  @Test
  void theIndexOfLicencesHasEveryBundledLibraryAndNoOther() {
    List<String> folders = folders();
    Set<String> owners = new TreeSet<>();
    isolated()
        .forEach(
            name ->
                owners.add(
                    folders.stream()
                        .filter(name::startsWith)
                        .max(Comparator.comparing(String::length))
                        .orElse(name)));
    assertThat(owners).containsExactlyInAnyOrderElementsOf(folders);
  }

  @Test
  void eachLibraryHasTheTextOfItsLicence() {
    Map<String, String> wording =
        Map.of(
            "Apache-2.0", "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION",
            "BSD-3-Clause", "Neither the name of the copyright holders",
            "MIT", "Permission is hereby granted");
    assertThat(libraries())
        .filteredOn(library -> !library.licence().equals("Public Domain"))
        .isNotEmpty()
        .allSatisfy(
            library ->
                assertThat(library.texts().stream().map(JarContentIT::licenceFile).toList())
                    .anyMatch(text -> text.contains(wording.get(library.licence()))));
  }

  private static Set<String> namedBy(ClassReader type) {
    Set<String> named = new HashSet<>();
    Remapper collector =
        new Remapper() {
          @Override
          public String map(String name) {
            named.add(name);
            return name;
          }
        };
    type.accept(new ClassRemapper(new ClassWriter(0), collector), 0);
    return named;
  }

  /** This is what makes it safe to leave out parts of the libraries. */
  @Test
  void noClassThatTheAgentLeadsToIsLeftOut() {
    Map<String, ClassReader> bundled = classes().collect(toMap(ClassReader::getClassName, c -> c));
    List<String> folders = folders();
    Set<String> reached = new TreeSet<>(bundled.keySet());
    reached.removeIf(name -> OURS.stream().noneMatch(name::startsWith));
    Deque<String> open = new ArrayDeque<>(reached);
    while (!open.isEmpty()) {
      String next = open.pop();
      if (bundled.containsKey(next)) {
        // The adapters for Apache's client are linked to the application's copy of HttpCore.
        boolean isAdapter = next.startsWith("dev/resilience/agent/clients/apache/");
        namedBy(bundled.get(next)).stream()
            .filter(name -> !(isAdapter && name.startsWith("org/apache/hc/")))
            .filter(name -> folders.stream().anyMatch(name::startsWith))
            .filter(name -> NEVER_LOADED.stream().noneMatch(name::startsWith))
            .filter(reached::add)
            .forEach(open::add);
      }
    }
    reached.removeAll(bundled.keySet());
    assertThat(reached).isEmpty();
  }

  @Test
  void everyClassLoadsOnJava8() {
    assertThat(classes().filter(type -> type.readShort(6) > Opcodes.V1_8))
        .map(ClassReader::getClassName)
        .isEmpty();
  }

  @Test
  void noEntryHasTheTimeOfTheBuild() {
    assertThat(times).containsExactly(LocalDateTime.of(2026, 1, 1, 0, 0));
  }
}
