package dev.resilience.rules.schema;

import java.time.Duration;

/** The keys of {@code hedge}. */
public final class HedgeKeys {
  public static final Section KEYS = new Section();

  public static final Setting<Duration> DELAY =
      KEYS.add(
          Setting.duration(
                  "delay",
                  null,
                  1,
                  "How long an attempt runs before another starts beside it. It is p95, the guard's own 95th percentile, unless set.")
              .orWord("p95"));

  public static final Setting<Integer> MAX_ATTEMPTS =
      KEYS.add(
          Setting.count(
              "maxAttempts", 2, 2, 10, "Attempts that may run side by side, the first included."));

  public static final Setting<Boolean> IDEMPOTENT =
      KEYS.add(
          Setting.flag(
              "idempotent",
              false,
              "Declares the calls safe to run twice at once. A method needs it, here or under retry, and so does an HTTP write."));

  private HedgeKeys() {}
}
