package dev.resilience.rules.schema;

import dev.resilience.rules.LogSettings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The keys at the top of the file, and those of its small sections, such as {@code log}. */
public final class FileKeys {
  public static final Section KEYS = new Section();
  public static final Setting<Section> RULES =
      KEYS.require(
          Setting.section(
                  "rules",
                  Setting.Shape.LIST,
                  RuleKeys.KEYS,
                  "The rules. For each call, the first that matches wins.")
              .atMost(10_000));
  public static final Setting<Section> POLICIES =
      KEYS.add(
          Setting.section(
                  "policies",
                  Setting.Shape.MAP,
                  PolicyKeys.KEYS,
                  "Named settings that rules build on.")
              .atMost(10_000));
  public static final Setting<List<Path>> FALLBACK_JARS =
      KEYS.add(
          Setting.list(
              "fallbackJars",
              ValueType.PATH,
              "Jars with fallback methods that the application lacks."));

  public static final Setting<Section> LOG =
      KEYS.add(
          Setting.section(
              "log", Setting.Shape.ONE, new Section(), "Where and how the agent logs."));
  public static final Setting<LogSettings.Format> LOG_FORMAT =
      LOG.keys()
          .add(
              Setting.choice(
                  "format",
                  LogSettings.Format.values(),
                  LogSettings.DEFAULT.format,
                  "The form of each line."));
  public static final Setting<Path> LOG_FILE =
      LOG.keys()
          .add(
              Setting.one(
                  "file", ValueType.PATH, null, "A file to write in place of standard error."));
  public static final Setting<LogSettings.Level> LOG_LEVEL =
      LOG.keys()
          .add(
              Setting.choice(
                  "level",
                  LogSettings.Level.values(),
                  LogSettings.DEFAULT.level,
                  "The least severe level that is written."));

  public static final Setting<Section> ADMIN =
      KEYS.add(
          Setting.section(
                  "admin",
                  Setting.Shape.ONE,
                  new Section(),
                  "The read-only admin server. Without this key no port is opened.")
              .removable());
  public static final Setting<Integer> ADMIN_PORT =
      ADMIN
          .keys()
          .add(Setting.count("port", 9464, 0, 65535, "The port to listen on. 0 takes a free one."));
  public static final Setting<String> ADMIN_HOST =
      ADMIN
          .keys()
          .add(Setting.one("host", ValueType.NAME, "127.0.0.1", "The address to listen on."));
  public static final Setting<List<String>> ADMIN_ALLOWED_HOSTS =
      ADMIN
          .keys()
          .add(
              Setting.list(
                  "allowedHosts",
                  ValueType.NAME,
                  "Host names that the server answers to, besides localhost and IP addresses; * matches anything."));

  public static final Setting<Section> OTLP =
      KEYS.add(
          Setting.section(
                  "otlp",
                  Setting.Shape.ONE,
                  new Section(),
                  "Pushes metrics to an OpenTelemetry receiver.")
              .removable());
  public static final Setting<URI> OTLP_URL =
      OTLP.keys()
          .require(
              Setting.<URI>one(
                      "url",
                      ValueType.URL,
                      null,
                      "The OTLP/HTTP endpoint. With no path, /v1/metrics.")
                  .secret());
  public static final Setting<Duration> OTLP_STEP =
      OTLP.keys()
          .add(Setting.duration("step", Duration.ofMinutes(1), 1000, "The time between pushes."));
  public static final Setting<Map<String, String>> OTLP_HEADERS =
      OTLP.keys().add(Setting.headers("headers", "Headers to send, such as an API key."));
  public static final Setting<Map<String, String>> OTLP_RESOURCE_ATTRIBUTES =
      OTLP.keys()
          .add(
              new Setting<>(
                  "resourceAttributes",
                  Setting.Shape.MAP,
                  ValueType.NAME,
                  Collections.<String, String>emptyMap(),
                  "What describes this process, such as service.name."));

  public static final Setting<Section> FLEET =
      KEYS.add(
          Setting.section(
              "fleet",
              Setting.Shape.ONE,
              new Section(),
              "Where JVMs share their fleet-wide rate limits."));

  public static final Setting<String> FLEET_REDIS =
      FLEET
          .keys()
          .require(
              Setting.<String>one(
                      "redis",
                      ValueType.TEXT,
                      null,
                      "The server, as redis://HOST:PORT. It may have a password and a database.")
                  .secret());

  public static final Setting<String> FLEET_NAME =
      FLEET
          .keys()
          .add(
              Setting.one(
                  "name",
                  ValueType.NAME,
                  "default",
                  "Keeps fleets apart that use the same server and rule names."));

  private FileKeys() {}
}
