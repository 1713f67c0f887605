package dev.resilience.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jdks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The long tests build what is committed, with a Maven repository of their own. */
class ReleaseIT {
  private static final String JAR = "agent/target/resilience-agent.jar";
  private static final String MAVEN = "mvn -B -ntp -Dmaven.repo.local=\"$1\" ";
  private static final String BUILD = MAVEN + "-pl agent -am -Dmaven.test.skip ";

  @TempDir static Path repository;
  @TempDir Path outside;

  @Test
  void theJarDoesItsJobUnderAnotherNameOnAReadOnlyPathWithSpaces() throws IOException {
    Installed.assertDoesItsJob(Build.agentJar(), outside);
  }

  @Test
  @EnabledIfSystemProperty(named = "release.builds", matches = "true")
  void twoClonesBuildTheSameBytesAndInstallPublishesThem() throws Exception {
    Path first = build("first", Jdks.running(), "umask 022; TZ=UTC " + BUILD + "package");
    Path second =
        build(
            "further down/the second",
            Jdks.running(),
            "umask 077; TZ=Pacific/Kiritimati LC_ALL=C " + BUILD + "install");
    assertThat(second).hasSameBinaryContentAs(first);

    String version;
    try (JarFile jar = new JarFile(first.toFile())) {
      version = jar.getManifest().getMainAttributes().getValue("Implementation-Version");
    }
    Path published = repository.resolve("dev/resilience");
    assertThat(published.toFile().list()).containsExactly("resilience-agent");
    String name = "resilience-agent-" + version;
    assertThat(published.resolve("resilience-agent/" + version + "/" + name + ".pom"))
        .content()
        .doesNotContain("<dependency>", "<parent>");
    quietly(
        outside,
        MAVEN + "dependency:copy -DoutputDirectory=. -Dartifact=dev.resilience:resilience-agent:$2",
        version);
    Path fetched = outside.resolve(name + ".jar");
    assertThat(fetched).hasSameBinaryContentAs(first);
    Installed.assertDoesItsJob(fetched, outside);
  }

  @Test
  @EnabledIfSystemProperty(named = "release.builds", matches = "true")
  void jdk25BuildsAJarThatWorksOnTheRunningJdk() throws Exception {
    Installed.assertDoesItsJob(build("clone", Jdks.home(25), BUILD + "package"), outside);
  }

  private Path build(String folder, Path jdk, String script) throws Exception {
    Path checkout = Build.agentJar().resolveSibling("../..").normalize();
    quietly(outside, "git clone -q \"$2\" \"$3\"", checkout.toUri().toString(), folder);
    Path clone = outside.resolve(folder);
    quietly(clone, "export JAVA_HOME=\"$2\"; " + script, jdk.toString());
    return clone.resolve(JAR);
  }

  /** The script gets the repository, and then these arguments. */
  private void quietly(Path folder, String script, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of("sh", "-c", script, "sh", repository.toString()));
    command.addAll(List.of(arguments));
    Path output = Files.createTempFile(outside, "output", ".txt");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(15, TimeUnit.MINUTES)).as("%s has ended", script).isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroy);
      process.destroy();
    }
    assertThat(Files.readAllLines(output))
        .filteredOn(line -> line.contains("[WARNING]") || line.contains("[ERROR]"))
        .as(script)
        .isEmpty();
    assertThat(process.exitValue()).as("%s%n%s", script, Files.readString(output)).isZero();
  }
}
