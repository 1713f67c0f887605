package dev.resilience.agent.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What the poms and the sources really have, for a page to name. */
final class Project {
  final Set<String> modules = new HashSet<>();
  final Set<String> profiles = new HashSet<>();
  final Set<String> properties = new HashSet<>();
  final String version;

  /** Paths from the root, with dots for slashes and no extension. */
  private final List<String> tests = new ArrayList<>();

  Project() throws IOException {
    String parent = Files.readString(Page.ROOT.resolve("pom.xml"));
    version = Page.find("<version>(.+?)<", parent).get(0);
    modules.addAll(Page.find("<module>(.+?)<", parent));
    readPom(parent);
    for (String module : modules) {
      readPom(Files.readString(Page.ROOT.resolve(module).resolve("pom.xml")));
      try (Stream<Path> files = Files.walk(Page.ROOT.resolve(module).resolve("src"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          String name = Page.ROOT.relativize(file).toString().replaceAll("[/\\\\]", ".");
          if (name.contains(".src.test.") && name.endsWith(".java")) {
            tests.add(name.replaceFirst("\\.java$", ""));
            properties.addAll(
                Page.find(
                    "(?:get(?:Integer|Long|Boolean|Property)\\(|named = )\\s*\"(.+?)\"",
                    Files.readString(file)));
          }
        }
      }
    }
  }

  private void readPom(String pom) {
    profiles.addAll(Page.find("<profile>\\s*<id>(.+?)<", pom));
    properties.addAll(Page.find("\\$\\{(.+?)}", pom));
  }

  /** Takes a pattern as {@code -Dtest} does. */
  boolean hasTest(String pattern) {
    String regex = ".*\\." + pattern.replaceFirst("[#$].*", "").replace("*", ".*");
    return tests.stream().anyMatch(test -> test.matches(regex));
  }
}
