package dev.resilience.agent;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What follows the jar's name in {@code -javaagent}: a rules file, {@code strict}, or both. */
final class Options {
  private static final String DEFAULT_NAME = "rules.yml";

  final Path rulesFile;
  final boolean strict;

  private Options(Path rulesFile, boolean strict) {
    this.rulesFile = rulesFile.toAbsolutePath();
    this.strict = strict;
  }

  static Options parse(@Nullable String text) {
    List<String> path = new ArrayList<>();
    boolean strict = false;
    // A path may have commas of its own.
    for (String part : (text == null ? "" : text).split(",", -1)) {
      if (part.trim().equalsIgnoreCase("strict")) {
        strict = true;
      } else {
        path.add(part);
      }
    }
    String given = String.join(",", path).trim();
    return new Options(given.isEmpty() ? defaultFile() : Paths.get(given), strict);
  }

  private static Path defaultFile() {
    String fromEnvironment = System.getenv("RESILIENCE_RULES");
    if (fromEnvironment != null && !fromEnvironment.trim().isEmpty()) {
      return Paths.get(fromEnvironment.trim());
    }
    Path here = Paths.get(DEFAULT_NAME);
    Path besideJar = jar().resolveSibling(DEFAULT_NAME);
    return !Files.exists(here) && Files.exists(besideJar) ? besideJar : here;
  }

  static Path jar() {
    return Paths.get(
        URI.create(Options.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
