package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartUpTest {
  /** Runs in a JVM of its own. */
  static final class ReadOneFile {
    public static void main(String[] arguments) throws InvalidRulesException {
      RulesReader.read(Path.of(arguments[0]));
    }
  }

  @Test
  void readingStartsNothingThatTheApplicationMayWantToSetUpFirst(@TempDir Path folder)
      throws Exception {
    Path loaded = folder.resolve("loaded.txt");
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-verbose:class",
                "-cp",
                System.getProperty("java.class.path"),
                ReadOneFile.class.getName(),
                "src/test/resources/everything.yml")
            .redirectErrorStream(true)
            .redirectOutput(loaded.toFile())
            .start();
    try {
      assertThat(java.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(java.exitValue()).isZero();
    } finally {
      java.destroyForcibly();
    }
    assertThat(Files.readAllLines(loaded))
        .anyMatch(line -> line.contains(" dev.resilience.rules.RulesFile "))
        .noneMatch(
            line ->
                line.matches(
                    ".* (java\\.(util\\.logging|beans|net\\.InetAddress)|javax\\.management|dev\\.resilience\\S*\\$Lambda).*"));
  }
}
