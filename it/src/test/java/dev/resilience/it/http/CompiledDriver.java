package dev.resilience.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Libraries;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Compiles a driver from {@code /drivers} against one version of its library. That is for libraries
 * whose versions share no API, or that the test applications are not compiled against.
 */
final class CompiledDriver {
  private CompiledDriver() {}

  /** Returns the class path of the driver and its libraries. */
  static Path[] of(String name, String... libraries) {
    List<Path> classPath = new ArrayList<>(Libraries.of(libraries));
    try (InputStream text =
        CompiledDriver.class.getResourceAsStream("/drivers/" + name + ".java.txt")) {
      Path folder = Files.createTempDirectory(Build.applicationClasses().getParent(), "driver-");
      List<String> lines =
          new String(text.readAllBytes(), StandardCharsets.UTF_8)
              .lines()
              .filter(line -> isFor(line, libraries[0]))
              .toList();
      Path source = Files.write(folder.resolve(name + ".java"), lines);
      String against =
          Stream.concat(Stream.of(Build.applicationClasses()), classPath.stream())
              .map(Path::toString)
              .collect(Collectors.joining(File.pathSeparator));
      ByteArrayOutputStream errors = new ByteArrayOutputStream();
      int status =
          ToolProvider.getSystemJavaCompiler()
              .run(
                  null,
                  null,
                  errors,
                  "-proc:none",
                  "-cp",
                  against,
                  "-d",
                  folder.toString(),
                  source.toString());
      assertThat(status).as("%s", errors).isZero();
      classPath.add(folder);
      return classPath.toArray(Path[]::new);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A line may end in a comment that lists the versions of the first library that it is for. */
  private static boolean isFor(String line, String library) {
    Matcher versions = Pattern.compile("; // ([0-9. ]+)$").matcher(line);
    return !versions.find()
        || Stream.of(versions.group(1).split(" ", -1))
            .anyMatch(version -> library.contains(":" + version + "."));
  }
}
