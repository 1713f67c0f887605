package dev.resilience.rules.schema;

import java.time.Duration;

/** The keys of {@code rateLimiter}. */
public final class RateLimiterKeys {
  public static final Section KEYS = new Section();
  public static final Setting<Integer> LIMIT =
      KEYS.add(
          Setting.count(
              "limitForPeriod",
              null,
              1,
              Integer.MAX_VALUE,
              "Calls allowed in each period. The rule or its policy must set it."));
  public static final Setting<Duration> PERIOD =
      KEYS.add(
          Setting.duration(
              "limitRefreshPeriod", Duration.ofSeconds(1), 1, "The length of a period."));
  public static final Setting<Duration> TIMEOUT =
      KEYS.add(
          Setting.duration(
              "timeoutDuration", Duration.ZERO, 0, "How long a call waits for a permit."));
  public static final Setting<String> SHARED =
      KEYS.add(
          Setting.<String>one(
                  "shared",
                  ValueType.NAME,
                  null,
                  "Makes one limiter of all that give this name. Their settings must agree.")
              .removable());

  public static final Setting<Boolean> FLEET =
      KEYS.add(
          Setting.flag(
              "fleet",
              false,
              "Makes it one limit for all JVMs. The file then needs a fleet section."));

  static {
    KEYS.tolerate(
        "subscribeForEvents",
        "registerHealthIndicator",
        "allowHealthIndicatorToFail",
        "writableStackTraceEnabled",
        "drainPermissionsOnResult");
  }

  private RateLimiterKeys() {}
}
