package dev.resilience.it.harness;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** Has Maven fetch the library versions that a test names, with all that they depend on. */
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
  private static final String DEPENDENCY =
      "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>";

  private Libraries() {}

  /** The jars of {@code group:artifact:version} coordinates. Each list is resolved only once. */
  public static List<Path> of(String... coordinates) {
    String dependencies =
        Arrays.stream(coordinates)
            .map(each -> DEPENDENCY.formatted((Object[]) each.split(":", -1)))
            .collect(Collectors.joining());
    Path listing =
        Build.librariesFolder()
            .resolve(UUID.nameUUIDFromBytes(dependencies.getBytes(StandardCharsets.UTF_8)) + ".txt");
    return Io.get(
        () -> {
          if (!Files.exists(listing)) {
            resolve(dependencies, listing);
          }
          return Arrays.stream(Files.readString(listing).split(File.pathSeparator, -1))
              .map(Path::of)
              .toList();
        });
  }

  /** Test JVMs may race, so each works in a folder of its own and then moves the whole listing. */
  private static void resolve(String dependencies, Path listing)
      throws IOException, InterruptedException {
    Path folder = Build.newFolder();
    Files.writeString(folder.resolve("pom.xml"), POM.formatted(dependencies));
    Path output = folder.resolve("maven.txt");
    Process maven =
        new ProcessBuilder(Build.maven().toString(), "-B", "-q", GOAL, "-Dmdep.outputFile=jars.txt")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    if (maven.waitFor() != 0) {
      throw new AssertionError("Maven could not fetch the libraries:\n" + Files.readString(output));
    }
    Files.move(folder.resolve("jars.txt"), listing, StandardCopyOption.ATOMIC_MOVE);
  }
}
