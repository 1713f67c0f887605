package dev.resilience.it.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the home of a JDK by its major version. */
public final class Jdks {
  private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(?:1\\.)?(\\d+)");

  private Jdks() {}

  public static Path running() {
    return Path.of(System.getProperty("java.home"));
  }

  /**
   * Looks at JDK8_HOME and the like, the running JDK, /usr/lib/jvm, then those that .ci/run has
   * installed; else see {@link Needs}.
   */
  public static Path home(int version) {
    String variable = "JDK" + version + "_HOME";
    List<Path> candidates = new ArrayList<>();
    Optional.ofNullable(System.getenv(variable)).map(Path::of).ifPresent(candidates::add);
    candidates.add(running());
    File[] installed = new File("/usr/lib/jvm").listFiles();
    if (installed != null) {
      Arrays.stream(installed).sorted().map(File::toPath).forEach(candidates::add);
    }
    Path cache =
        Path.of(
            System.getenv()
                .getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
            "resilience-agent");
    candidates.add(cache.resolve("jdk" + version + "/lib/jvm"));
    candidates.add(cache.resolve("jdk" + version));
    candidates.add(cache.resolve("jdk" + version + "-emulated"));
    Optional<Path> home =
        candidates.stream().filter(candidate -> is(version, candidate)).findFirst();
    Needs.that(home.isPresent(), "JDK " + version + " was not found; set " + variable);
    return home.orElseThrow();
  }

  private static boolean is(int version, Path home) {
    Path release = home.resolve("release");
    if (!Files.isReadable(release) || !Files.isExecutable(home.resolve("bin/java"))) {
      return false;
    }
    Matcher found = VERSION.matcher(Io.get(() -> Files.readString(release)));
    return found.find() && Integer.parseInt(found.group(1)) == version;
  }
}
