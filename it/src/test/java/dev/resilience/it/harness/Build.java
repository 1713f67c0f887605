package dev.resilience.it.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Where Maven left things. */
public final class Build {
  private Build() {}

  public static Path agentJar() {
    return property("it.agent");
  }

  /** The compiled {@code legacy.*} classes. */
  public static Path applicationClasses() {
    return property("it.target").resolve("classes");
  }

  /** The home of the Maven that a test runs under the agent. */
  public static Path mavenUnderTest() {
    return librariesFolder().resolve("maven/apache-maven-3.9.9");
  }

  static Path localRepository() {
    return property("it.repository");
  }

  static Path librariesFolder() {
    return property("it.target").resolve("libs");
  }

  /** The command of the Maven that runs the tests. */
  static Path maven() {
    return property("it.maven").resolve("bin/mvn");
  }

  /** A new, empty folder, named after the test class that asks for it. */
  public static Path newFolder() {
    String test =
        StackWalker.getInstance()
            .walk(frames -> frames.map(StackWalker.StackFrame::getClassName).toList())
            .stream()
            .filter(name -> name.endsWith("IT"))
            .map(name -> name.substring(name.lastIndexOf('.') + 1))
            .findFirst()
            .orElse("app");
    return Io.get(
        () ->
            Files.createTempDirectory(
                Files.createDirectories(property("it.target").resolve("apps")), test + "-"));
  }

  private static Path property(String name) {
    return Path.of(
            Objects.requireNonNull(System.getProperty(name), "run this test with mvn verify"))
        .normalize();
  }
}
