package dev.resilience.agent;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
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
