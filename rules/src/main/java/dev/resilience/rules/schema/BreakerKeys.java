package dev.resilience.rules.schema;

import dev.resilience.rules.BreakerSettings;
import java.time.Duration;

/** The keys of {@code circuitBreaker}. */
public final class BreakerKeys {
  public static final Section KEYS = new Section();
  public static final Duration IMPLIED_SLOW_DURATION = Duration.ofSeconds(60);
  public static final Duration FIRST_BACKOFF_WAIT = Duration.ofSeconds(30);
  public static final Setting<BreakerSettings.WindowType> WINDOW_TYPE =
      KEYS.add(
          Setting.choice(
              "slidingWindowType",
              BreakerSettings.WindowType.values(),
              BreakerSettings.WindowType.COUNT_BASED,
              "Whether the window holds the last calls or the last seconds."));
  public static final Setting<Integer> WINDOW_SIZE =
      KEYS.add(
          Setting.count(
              "slidingWindowSize", 20, 1, 100_000, "The calls or seconds in the window."));
  public static final Setting<Integer> MINIMUM_CALLS =
      KEYS.add(
          Setting.count(
              "minimumNumberOfCalls",
              10,
              1,
              1_000_000,
              "Calls needed before the rates count. A count window caps it at its size."));
  public static final Setting<Double> FAILURE_RATE =
      KEYS.add(
          Setting.percent(
              "failureRateThreshold",
              50,
              0.01,
              "The breaker opens at or above this share of failures."));
  public static final Setting<Duration> SLOW_DURATION =
      KEYS.add(
          Setting.duration(
                  "slowCallDurationThreshold",
                  null,
                  1,
                  "A call is slow once it passes this, even while it hangs. It is 60s if only the rate is set.")
              .removable());
  public static final Setting<Double> SLOW_RATE =
      KEYS.add(
          Setting.percent(
              "slowCallRateThreshold",
              80,
              0.01,
              "The breaker opens at or above this share of slow calls."));
  public static final Setting<Duration> WAIT =
      KEYS.add(
          Setting.duration(
                  "waitDurationInOpenState",
                  null,
                  1,
                  "How long an open breaker waits before it probes. Unless set it is auto, a tenth of the outage so far, from 1s to 30s. With backoff it is 30s unless set.")
              .orWord("auto"));
  public static final Setting<Boolean> BACKOFF =
      KEYS.add(
          Setting.flag(
              "enableExponentialBackoff",
              false,
              "Lengthens the wait after each failed round of probes. Setting either of the next two keys turns it on."));
  public static final Setting<Double> MULTIPLIER =
      KEYS.add(
          Setting.number(
              "exponentialBackoffMultiplier", 2, 1, 100, "What each open wait is multiplied by."));
  public static final Setting<Duration> MAX_WAIT =
      KEYS.add(
          Setting.duration(
              "exponentialMaxWaitDurationInOpenState",
              Duration.ofMinutes(10),
              1,
              "The longest open wait. The default is never below the first wait."));
  public static final Setting<Integer> PROBES =
      KEYS.add(
          Setting.count(
              "permittedNumberOfCallsInHalfOpenState",
              3,
              1,
              10_000,
              "The probes that decide whether to close."));
  public static final Setting<Duration> HALF_OPEN_WAIT =
      KEYS.add(
          Setting.duration(
              "maxWaitDurationInHalfOpenState",
              Duration.ofSeconds(60),
              0,
              "Probes still out after this long count as failed. 0 means no limit."));
  public static final Setting<Boolean> AUTOMATIC =
      KEYS.add(
          Setting.flag(
              "automaticTransitionFromOpenToHalfOpenEnabled",
              false,
              "Leaves the open state on a timer, not at the next call."));

  public static final Setting<Duration> RAMP_UP =
      KEYS.add(
          Setting.duration(
                  "rampUp",
                  null,
                  1,
                  "After closing, admits a growing share of calls over this time. Unless it is set, only a breaker with the auto wait that reopened soon after closing ramps up.")
              .removable());

  public static final Setting<String> HEALTH_CHECK =
      KEYS.add(
          Setting.<String>one(
                  "healthCheck",
                  ValueType.NAME,
                  null,
                  "A URL, or for HTTP rules a path, that is probed in place of users' calls.")
              .removable()
              .secret());

  public static final Setting<Duration> WAIT_WHILE_OPEN =
      KEYS.add(
          Setting.duration(
                  "waitWhileOpen",
                  null,
                  1,
                  "A call waits this long for an open breaker before it is rejected. Message consumers wait unless this is false or the rule has a fallback.")
              .removable());

  static {
    KEYS.include(FailureKeys.KEYS);
    KEYS.tolerate(
        "registerHealthIndicator",
        "allowHealthIndicatorToFail",
        "writableStackTraceEnabled",
        "recordFailurePredicate",
        "recordResultPredicate",
        "ignoreExceptionPredicate",
        "ignoreClassBindingExceptions",
        "enableRandomizedWait",
        "randomizedWaitFactor",
        "initialState",
        "transitionToStateAfterWaitDuration",
        "slidingWindowSynchronizationStrategy");
  }

  private BreakerKeys() {}
}
