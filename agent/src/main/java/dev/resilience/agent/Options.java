package dev.resilience.agent;

import dev.resilience.agent.boot.AgentJar;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What follows the jar's name in {@code -javaagent}: a rules file or URL, {@code strict}, or both.
 */
final class Options {
  /** A path or a URL. */
  final String rulesFile;

  final boolean strict;

  private Options(String rulesFile, boolean strict) {
    this.rulesFile = rulesFile;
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
    return new Options(given.isEmpty() ? AgentJar.defaultRules() : given, strict);
  }
}
