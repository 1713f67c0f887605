package dev.resilience.it.harness;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Has Maven fetch the library versions that a test names. Coordinates are written {@code
 * group:artifact:version}, with a classifier after that if there is one, and then a type other than
 * jar.
 */
public final class Libraries {
  private static final String GOAL =
      "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
  private static final String POM =
      """
      <project><modelVersion>4.0.0</modelVersion>
        <groupId>test</groupId><artifactId>libraries</artifactId><version>1</version>
        <dependencies>%s</dependencies>
      </project>
      """;
  private static final String ALONE =
      "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";
  private static final Properties SETS = Io.get(Libraries::readSets);

  private Libraries() {}

  private record Artifact(
      String group, String name, String version, String classifier, String type) {
    static Artifact of(String coordinates) {
      String[] parts = (coordinates + "::").split(":", -1);
      return new Artifact(
          parts[0], parts[1], parts[2], parts[3], parts[4].isEmpty() ? "jar" : parts[4]);
    }

    Path jar() {
      String file =
          name + "-" + version + (classifier.isEmpty() ? "" : "-" + classifier) + "." + type;
      return Build.localRepository().resolve(Path.of(group.replace('.', '/'), name, version, file));
    }

    String dependency(String exclusions) {
      return "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><classifier>%s</classifier><type>%s</type>%s</dependency>"
          .formatted(group, name, version, classifier, type, exclusions);
    }
  }

  /** The jars of these coordinates, with all that they depend on. */
  public static List<Path> of(String... coordinates) {
    return resolve(Arrays.stream(coordinates).map(Artifact::of).toList(), "");
  }

  /** Exactly the jar of these coordinates, or those of a set in {@code jar-sets.properties}. */
  public static List<Path> jars(String coordinatesOrSet) {
    String listed =
        coordinatesOrSet.contains(":")
            ? coordinatesOrSet
            : Objects.requireNonNull(
                SETS.getProperty(coordinatesOrSet), "no set " + coordinatesOrSet);
    List<Artifact> artifacts = Arrays.stream(listed.split(" +", -1)).map(Artifact::of).toList();
    List<Path> jars = artifacts.stream().map(Artifact::jar).toList();
    return (jars.stream().allMatch(Files::exists) ? jars : resolve(artifacts, ALONE))
        .stream().sorted(Comparator.comparing(Path::getFileName)).toList();
  }

  private static Properties readSets() throws IOException {
    try (InputStream file = Libraries.class.getResourceAsStream("/jar-sets.properties")) {
      Properties sets = new Properties();
      sets.load(file);
      return sets;
    }
  }

  /** Each list is resolved only once in a build. */
  private static List<Path> resolve(List<Artifact> artifacts, String exclusions) {
    String dependencies =
        artifacts.stream().map(each -> each.dependency(exclusions)).collect(Collectors.joining());
    Path listing =
        Build.librariesFolder()
            .resolve(
                UUID.nameUUIDFromBytes(dependencies.getBytes(StandardCharsets.UTF_8)) + ".txt");
    return Io.get(
        () -> {
          if (!Files.exists(listing)) {
            runMaven(dependencies, listing);
          }
          return Arrays.stream(Files.readString(listing).split(File.pathSeparator, -1))
              .map(Path::of)
              .toList();
        });
  }

  /** Maven cannot share its repository with another run, so the test JVMs take turns. */
  private static synchronized void runMaven(String dependencies, Path listing)
      throws IOException, InterruptedException {
    Path folder = Build.newFolder();
    Files.writeString(folder.resolve("pom.xml"), POM.formatted(dependencies));
    Path output = folder.resolve("maven.txt");
    String repository = "-Dmaven.repo.local=" + Build.localRepository();
    ProcessBuilder maven =
        new ProcessBuilder(
                Build.maven().toString(),
                "-B",
                "-q",
                repository,
                GOAL,
                "-Dmdep.outputFile=jars.txt")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    Path lock = Files.createDirectories(Build.librariesFolder()).resolve("lock");
    try (FileChannel turn =
        FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      turn.lock();
      if (maven.start().waitFor() != 0) {
        throw new AssertionError(
            "Maven could not fetch the libraries:\n" + Files.readString(output));
      }
    }
    Files.move(folder.resolve("jars.txt"), listing, StandardCopyOption.ATOMIC_MOVE);
  }
}
