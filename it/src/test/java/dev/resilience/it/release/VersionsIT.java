package dev.resilience.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.SwappedLibraries;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.platform.commons.JUnitException;
import org.junit.platform.commons.support.ClassSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Runs each adapter's own tests against the oldest and the newest version of its library. */
class VersionsIT {
  private static final String TESTS_PACKAGE = "dev.resilience.it.";
  private static final Duration LONGEST_SUITE = Duration.ofMinutes(20);

  @Test
  void theDocsGiveTheVersionsThatAreTested() throws IOException {
    assertThat(Files.readAllLines(Path.of("../docs/versions.md")))
        .filteredOn(line -> line.startsWith("| ") && !line.startsWith("| library |"))
        .containsExactlyElementsOf(
            Library.all().stream()
                .map(
                    each ->
                        "| %s | %s | %s |"
                            .formatted(
                                each.name(), each.oldest().version(), each.newest().version()))
                .toList());
  }

  @Test
  void everyRowNamesTestsThatExist() throws Exception {
    for (Library library : Library.all()) {
      for (String test :
          Stream.concat(library.oldest().tests().stream(), library.newest().tests().stream())
              .toList()) {
        if (!test.startsWith("-D")) {
          assertThat(selectors(test)).as(test).isNotEmpty();
        }
      }
    }
  }

  /** The property is a regular expression, which is sought in names such as "OkHttp, newest". */
  @TestFactory
  @EnabledIfSystemProperty(named = "versions", matches = ".+")
  Stream<DynamicTest> everyAdapterWorksAtBothEndsOfItsRange() throws IOException {
    return Stream.concat(runs("oldest", Library::oldest), runs("newest", Library::newest));
  }

  /** Libraries with the same tests, such as drivers and pools, are swapped in one run. */
  private static Stream<DynamicTest> runs(String end, Function<Library, Library.Release> release)
      throws IOException {
    Pattern chosen = Pattern.compile(System.getProperty("versions"));
    Map<List<String>, List<Library>> byTests =
        Library.all().stream()
            .filter(library -> chosen.matcher(library.name() + ", " + end).find())
            .collect(
                Collectors.groupingBy(
                    library -> release.apply(library).tests(),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return byTests.entrySet().stream()
        .map(
            group -> {
              List<Library> libraries = group.getValue();
              String name =
                  libraries.stream()
                      .map(library -> library.name() + " " + release.apply(library).version())
                      .collect(Collectors.joining("; "));
              String wanted =
                  libraries.stream()
                      .flatMap(library -> release.apply(library).coordinates().stream())
                      .collect(Collectors.joining(" "));
              String unwanted =
                  libraries.stream()
                      .flatMap(library -> Stream.of(library.oldest(), library.newest()))
                      .map(each -> each.coordinates().get(0))
                      .collect(Collectors.joining(" "));
              return dynamicTest(name, () -> run(name, wanted, unwanted, group.getKey()));
            });
  }

  /** The tests get a JVM of their own, since many keep their application in a static field. */
  private static void run(String name, String wanted, String unwanted, List<String> tests)
      throws ClassNotFoundException {
    Launch launch =
        App.plain()
            .classPath(
                Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                    .map(Path::of)
                    .toArray(Path[]::new))
            .libraries(
                "org.junit.platform:junit-platform-console:"
                    + JUnitException.class.getPackage().getImplementationVersion())
            .env("CI", "true") // A test that lacks its server fails, and is not skipped.
            .flags(
                "-ea",
                "-D" + SwappedLibraries.WANTED + "=" + wanted,
                "-D" + SwappedLibraries.UNWANTED + "=" + unwanted);
    System.getProperties().stringPropertyNames().stream()
        .filter(property -> property.matches("(it|h2)\\..*"))
        .forEach(property -> launch.flags("-D" + property + "=" + System.getProperty(property)));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "org.junit.platform.console.ConsoleLauncher",
                "execute",
                "--disable-ansi-colors",
                "--include-classname=.*",
                "--details=summary",
                "--fail-if-no-tests"));
    for (String test : tests) {
      if (test.startsWith("-D")) {
        launch.flags(test);
      } else {
        arguments.addAll(selectors(test));
      }
    }
    Jvm suite = launch.run(arguments.toArray(String[]::new));
    try {
      Awaitility.await()
          .atMost(LONGEST_SUITE)
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> !suite.isAlive());
    } finally {
      suite.kill();
    }
    String counts =
        suite
            .stdout()
            .lines()
            .filter(line -> line.matches("\\[ +\\d+ tests (successful|failed) +]"))
            .map(line -> line.replaceAll("[\\[\\]]", "").trim())
            .collect(Collectors.joining(", "));
    System.out.println(name + ": " + counts);
    assertThat(suite.awaitExit())
        .as("the status of the tests, whose output is in %s", suite.folder())
        .isZero();
    assertThat(counts).as("tests that ran").matches("[1-9].*");
  }

  /** How the launcher is told of a class, or of those of its methods whose names start so. */
  private static List<String> selectors(String test) throws ClassNotFoundException {
    String[] classAndMethods = test.split("#", 2);
    Class<?> type =
        Class.forName(TESTS_PACKAGE + classAndMethods[0], false, VersionsIT.class.getClassLoader());
    if (classAndMethods.length == 1) {
      return List.of("--select-class=" + type.getName());
    }
    return ReflectionSupport.findMethods(
            type,
            method -> method.getName().startsWith(classAndMethods[1]),
            HierarchyTraversalMode.TOP_DOWN)
        .stream()
        .map(
            method ->
                "--select-method=%s#%s(%s)"
                    .formatted(
                        type.getName(),
                        method.getName(),
                        ClassSupport.nullSafeToString(method.getParameterTypes())))
        .toList();
  }
}
