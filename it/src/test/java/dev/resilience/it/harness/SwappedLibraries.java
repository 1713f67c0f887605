package dev.resilience.it.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Lets a suite run against other versions of its libraries than those that it names. Both system
 * properties list coordinates, with spaces between them.
 */
public final class SwappedLibraries {
  /** These libraries, and all that they depend on, replace any other version. */
  public static final String WANTED = "it.libraries.wanted";

  /** No version of these is left, which matters where a library has changed its name. */
  public static final String UNWANTED = "it.libraries.unwanted";

  private SwappedLibraries() {}

  /**
   * The class path for a JVM with these flags. A JVM with no agent is a server, and keeps its own.
   */
  static List<Path> in(List<Path> classPath, List<String> flags) {
    String wanted = System.getProperty(WANTED);
    if (wanted == null
        || flags.stream().noneMatch(flag -> flag.startsWith("-javaagent:" + Build.agentJar()))) {
      return classPath;
    }
    List<Path> swapped = new ArrayList<>(Libraries.of(wanted.split(" ", -1)));
    Set<Path> replaced = new HashSet<>();
    swapped.forEach(jar -> replaced.add(artifactFolder(jar)));
    Arrays.stream(System.getProperty(UNWANTED).split(" ", -1))
        .map(coordinates -> coordinates.split(":", -1))
        .forEach(
            parts ->
                replaced.add(
                    Build.localRepository()
                        .resolve(Path.of(parts[0].replace('.', '/'), parts[1]))));
    classPath.stream()
        .filter(entry -> !replaced.contains(artifactFolder(entry)))
        .forEach(swapped::add);
    return swapped;
  }

  /** In a Maven repository, this folder holds all versions of a jar. */
  private static Path artifactFolder(Path jar) {
    return jar.resolve("../..").normalize();
  }
}
