package dev.resilience.agent;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "dev.resilience.agent";
  private static final JavaClasses AGENT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ROOT);

  @Test
  void policiesKnowOnlyTheRulesAndTheJdk() {
    classes()
        .that()
        .resideInAPackage(ROOT + ".policy..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            ROOT + ".policy..",
            ROOT + ".runtime",
            "dev.resilience.rules",
            "java.lang..",
            "java.util..",
            "java.time..",
            "java.math",
            "org.jspecify..")
        .check(AGENT);
  }

  @Test
  void theGuardKnowsNoClientNoWeavingAndNoLibrary() {
    classes()
        .that()
        .resideInAPackage(ROOT + ".guard..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            ROOT + ".guard..",
            ROOT + ".spi",
            ROOT + ".policy..",
            ROOT + ".runtime",
            ROOT + ".boot",
            "dev.resilience.rules..",
            "java..",
            "com.sun.management",
            "org.jspecify..")
        .check(AGENT);
  }

  @Test
  void clientsProtocolsAndTheWeaverReachTheCoreOnlyThroughTheSpi() {
    noClasses()
        .that()
        .resideInAnyPackage(
            ROOT + ".clients..",
            ROOT + ".protocols..",
            ROOT + ".weave..",
            ROOT + ".spi",
            ROOT + ".runtime")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ROOT + ".guard..", ROOT + ".policy..")
        .check(AGENT);
  }

  @Test
  void theCoreNamesNoKindOfCall() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + ".guard..", ROOT + ".spi", ROOT + ".runtime")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "dev.resilience.rules.kind.(?!(Kind|CallPattern|Selector)$).*|java.sql..*")
        .check(AGENT);
  }

  /** A string or a name is no dependency, so this test reads the code without its comments. */
  @Test
  void theGuardSpellsNoProtocolAndNoClient() throws IOException {
    Pattern name =
        Pattern.compile(
            "(?i)http|sql|jdbc|grpc|servlet|inbound|kafka|jms|rabbit|apache|reactor|spring");
    try (Stream<Path> files = Files.walk(Path.of("src/main/java/dev/resilience/agent/guard"))) {
      List<Path> sources = files.filter(Files::isRegularFile).toList();
      assertThat(sources).isNotEmpty();
      for (Path source : sources) {
        assertThat(Files.readString(source).replaceAll("(?s)/\\*.*?\\*/|//[^\\n]*", ""))
            .as(source.toString())
            .doesNotContainPattern(name);
      }
    }
  }

  @Test
  void theCallsKnowNoDriverAndTheCountsKnowNoGuard() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + ".guard", ROOT + ".guard.call", ROOT + ".guard.route")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ROOT + ".guard.drive", ROOT + ".guard.deadline")
        .check(AGENT);
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + ".guard.stats", ROOT + ".guard.deadline")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            ROOT + ".guard", ROOT + ".guard.call", ROOT + ".guard.route", ROOT + ".guard.drive")
        .check(AGENT);
  }

  @Test
  void theWeaverAndTheObserversKnowNoClient() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + ".weave..", ROOT + ".observe..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ROOT + ".clients..")
        .check(AGENT);
  }

  @Test
  void onlyTheObserversKnowMicrometer() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".observe..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.micrometer..")
        .check(AGENT);
  }

  @Test
  void dependenciesPointOneWay() {
    slices().matching(ROOT + ".(*)..").should().beFreeOfCycles().check(AGENT);
  }
}
