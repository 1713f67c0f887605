package dev.resilience.rules.schema;

import dev.resilience.rules.Rule;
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
              .only(Rule.Kind.HTTP, Rule.Kind.GRPC, Rule.Kind.INBOUND));

  public static final Setting<String> SQL =
      KEYS.add(
          Setting.<String>one(
                  "sql",
                  ValueType.TEXT,
                  null,
                  "A statement's text in any letter case, where * matches anything.")
              .only(Rule.Kind.JDBC));

  private WhenKeys() {}
}
