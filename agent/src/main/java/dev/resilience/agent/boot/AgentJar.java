package dev.resilience.agent.boot;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Where the jar is, and where it looks for rules when it is told of none. */
public final class AgentJar {
  private static final String DEFAULT_NAME = "rules.yml";

  private AgentJar() {}

  public static Path path() {
    return Paths.get(
        URI.create(AgentJar.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  public static String defaultRules() {
    String fromEnvironment = System.getenv("RESILIENCE_RULES");
    if (fromEnvironment != null && !fromEnvironment.trim().isEmpty()) {
      return fromEnvironment.trim();
    }
    Path here = Paths.get(DEFAULT_NAME);
    Path besideJar = path().resolveSibling(DEFAULT_NAME);
    return (!Files.exists(here) && Files.exists(besideJar) ? besideJar : here).toString();
  }
}
