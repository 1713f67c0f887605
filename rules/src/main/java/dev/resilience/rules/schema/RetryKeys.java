package dev.resilience.rules.schema;

import dev.resilience.rules.RetrySettings;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The keys of {@code retry}. */
public final class RetryKeys {
  public static final Section KEYS = new Section();
  public static final Setting<Integer> MAX_ATTEMPTS =
      KEYS.add(
          Setting.count("maxAttempts", 3, 1, 10_000, "Attempts in all, the first call included."));
  public static final Setting<Duration> WAIT =
      KEYS.add(
          Setting.duration(
              "waitDuration", Duration.ofMillis(500), 0, "The wait before the first retry."));
  public static final Setting<Boolean> BACKOFF =
      KEYS.add(Setting.flag("enableExponentialBackoff", true, "With false, the wait stays flat."));
  public static final Setting<Double> MULTIPLIER =
      KEYS.add(
          Setting.number(
              "exponentialBackoffMultiplier", 2, 1, 100, "What each wait is multiplied by."));
  public static final Setting<Duration> MAX_WAIT =
      KEYS.add(
          Setting.duration(
              "exponentialMaxWaitDuration",
              Duration.ofSeconds(5),
              0,
              "The longest wait. A longer Retry-After ends the retries. The default is never below the first wait."));
  public static final Setting<RetrySettings.Jitter> JITTER =
      KEYS.add(
          Setting.choice(
              "jitter",
              RetrySettings.Jitter.values(),
              RetrySettings.Jitter.FULL,
              "How waits are spread, so that callers do not retry in step."));
  public static final Setting<Boolean> RANDOMIZED =
      KEYS.add(
          Setting.flag(
              "enableRandomizedWait",
              null,
              "Resilience4j's way to set the jitter: true is randomized and false is none."));
  public static final Setting<Double> FACTOR =
      KEYS.add(
          Setting.number(
              "randomizedWaitFactor",
              0.5,
              0,
              1,
              "How far a randomized wait may stray either way. Setting it selects that jitter."));
  public static final Setting<List<String>> RETRY_EXCEPTIONS =
      KEYS.add(
          Setting.list(
              "retryExceptions",
              ValueType.CLASS,
              "The exceptions to retry, in place of all failures."));
  public static final Setting<List<String>> IGNORE_EXCEPTIONS =
      KEYS.add(
          Setting.list("ignoreExceptions", ValueType.CLASS, "Exceptions that are never retried."));
  public static final Setting<List<String>> STATUSES =
      KEYS.add(
          new Setting<>(
                  "retryStatuses",
                  Setting.Shape.LIST,
                  ValueType.STATUS,
                  Collections.unmodifiableList(Arrays.asList("408", "429", "502", "503", "504")),
                  "The statuses to retry. For gRPC the default is UNAVAILABLE.")
              .kindSpecific());
  public static final Setting<Double> BUDGET =
      KEYS.add(
          Setting.percent(
                  "budget",
                  20,
                  0,
                  "Retries as a share of the last 10 seconds' calls. 10 are always allowed in that time.")
              .removable());
  public static final Setting<Boolean> IDEMPOTENT =
      KEYS.add(
          Setting.flag(
              "idempotent", false, "Declares the calls safe to repeat. A method rule needs it."));

  static {
    KEYS.tolerate(
        "intervalBiFunction",
        "retryExceptionPredicate",
        "resultPredicate",
        "consumeResultBeforeRetryAttempt",
        "failAfterMaxAttempts");
  }

  private RetryKeys() {}
}
