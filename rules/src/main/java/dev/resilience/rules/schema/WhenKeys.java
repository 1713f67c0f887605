package dev.resilience.rules.schema;

import java.util.Map;

/** The keys of {@code when}. */
public final class WhenKeys {
  public static final Section KEYS = new Section();
  public static final Setting<String> THREAD =
      KEYS.add(
          Setting.one(
              "thread",
              ValueType.NAME,
              null,
              "The calling thread's name, where * matches anything."));
  public static final Setting<Map<String, String>> HEADER =
      KEYS.add(
          Setting.headers("header", "Request headers and their values, where * matches anything.")
              .kindSpecific());

  public static final Setting<String> SQL =
      KEYS.add(
          Setting.<String>one(
                  "sql",
                  ValueType.TEXT,
                  null,
                  "A statement's text in any letter case, where * matches anything.")
              .kindSpecific());

  private WhenKeys() {}
}
