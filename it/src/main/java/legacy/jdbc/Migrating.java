package legacy.jdbc;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/** Runs one script with Flyway, which it knows by name only. */
final class Migrating {
  private Migrating() {}

  static String run(String url, String script) throws Exception {
    Path folder = Files.createTempDirectory(Paths.get(""), "migrations");
    Files.write(
        folder.resolve("V2__change.sql"),
        script.replace("; ", ";\n").getBytes(StandardCharsets.UTF_8));
    Map<String, String> settings = new HashMap<>();
    settings.put("flyway.url", url);
    settings.put("flyway.locations", "filesystem:" + folder);
    settings.put("flyway.baselineOnMigrate", "true");
    Object builder = Class.forName("org.flywaydb.core.Flyway").getMethod("configure").invoke(null);
    builder.getClass().getMethod("configuration", Map.class).invoke(builder, settings);
    Object flyway = builder.getClass().getMethod("load").invoke(builder);
    flyway.getClass().getMethod("migrate").invoke(flyway);
    return "ok";
  }
}
