package dev.resilience.rules.schema;

import dev.resilience.rules.FallbackSettings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** The kinds of {@code fallback} entry, and the keys of each. */
public final class FallbackKeys {
  public static final Section KEYS = new Section();
  public static final Setting<FallbackSettings.Value> VALUE =
      KEYS.add(
          Setting.<FallbackSettings.Value>one(
                  "value",
                  ValueType.CONSTANT,
                  null,
                  "A constant of the return type, null, or empty for an empty collection, array or Optional. For Redis, empty is a cache miss.")
              .kindSpecific());
  public static final Setting<FallbackSettings.Method> METHOD =
      KEYS.add(
          Setting.<FallbackSettings.Method>one(
                  "method",
                  ValueType.METHOD_NAME,
                  null,
                  "What another method returns. A bare name means the same object.")
              .kindSpecific());

  public static final Setting<Section> LAST_GOOD =
      entry("lastGood", "The latest good answer to the same call.").kindSpecific();
  public static final Setting<Duration> LAST_GOOD_AGE =
      LAST_GOOD
          .keys()
          .add(
              Setting.duration(
                  "maxAge", Duration.ofMinutes(5), 1, "The oldest answer that may be given."));
  public static final Setting<Integer> LAST_GOOD_ENTRIES =
      LAST_GOOD
          .keys()
          .add(Setting.count("maxEntries", 1000, 1, 1_000_000, "How many answers are kept."));
  public static final Setting<Boolean> SAME_FOR_ALL =
      LAST_GOOD
          .keys()
          .add(
              Setting.flag(
                  "sameForAllCallers",
                  false,
                  "Declares that the answer does not depend on who asks. A method rule needs it."));

  public static final Setting<Section> RESPONSE =
      entry("response", "A fixed response.").kindSpecific();
  public static final Setting<Integer> STATUS =
      RESPONSE.keys().add(Setting.count("status", 200, 200, 599, "The response's status."));
  public static final Setting<Map<String, String>> HEADERS =
      RESPONSE.keys().add(Setting.headers("headers", "The response's headers."));
  public static final Setting<String> BODY =
      RESPONSE.keys().add(Setting.one("body", ValueType.TEXT, "", "The response's body.").secret());

  public static final Setting<Section> ALTERNATE =
      entry("alternate", "The same request, sent to another server. The URL alone is enough.")
          .kindSpecific();
  public static final Setting<URI> URL =
      ALTERNATE
          .keys()
          .requireAsShorthand(Setting.one("url", ValueType.URL, null, "Where the request goes."));
  public static final Setting<Boolean> FORWARD_CREDENTIALS =
      ALTERNATE
          .keys()
          .add(
              Setting.flag(
                  "forwardCredentials", false, "Sends the request's credentials there too."));

  public static final Setting<Section> QUEUE =
      entry("queue", "Stores a write on disk, answers 202 and delivers it later.").kindSpecific();
  public static final Setting<Path> DIRECTORY =
      QUEUE
          .keys()
          .require(Setting.one("directory", ValueType.PATH, null, "Where requests are stored."));
  public static final Setting<Duration> QUEUE_AGE =
      QUEUE
          .keys()
          .add(
              Setting.duration(
                  "maxAge", Duration.ofHours(24), 1, "An older request is set aside."));
  public static final Setting<Integer> QUEUE_ENTRIES =
      QUEUE
          .keys()
          .add(
              Setting.count(
                  "maxEntries", 10_000, 1, 1_000_000, "How many requests may be stored."));
  public static final Setting<Long> QUEUE_SIZE =
      QUEUE
          .keys()
          .add(
              Setting.one("maxSize", ValueType.SIZE, 100L << 20, "How much may be stored.")
                  .range(1, 0x1p40));

  private static Setting<Section> entry(String name, String meaning) {
    return KEYS.add(Setting.section(name, Setting.Shape.ONE, new Section(), meaning));
  }

  private FallbackKeys() {}
}
