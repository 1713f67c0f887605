package dev.resilience.rules.schema;

import java.time.Duration;

/** The keys of {@code inject}. */
public final class InjectKeys {
  public static final Section KEYS = new Section();
  public static final Setting<Double> RATE =
      KEYS.add(Setting.percent("rate", 100, 0, "The share of calls that get the fault."));
  public static final Setting<Duration> DELAY =
      KEYS.add(Setting.duration("delay", null, 0, "Holds the call for this long.").removable());
  public static final Setting<String> STATUS =
      KEYS.add(
          Setting.<String>one("status", ValueType.ANSWER, null, "Answers with this status.")
              .kindSpecific());
  public static final Setting<String> EXCEPTION =
      KEYS.add(
          Setting.one(
              "exception",
              ValueType.CLASS,
              null,
              "Throws this exception. Not together with status."));

  private InjectKeys() {}
}
