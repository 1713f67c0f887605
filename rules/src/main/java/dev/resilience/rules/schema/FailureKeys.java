package dev.resilience.rules.schema;

import java.util.List;

/** The keys that change what is a failure. They stand on a rule or under its breaker. */
public final class FailureKeys {
  public static final Section KEYS = new Section();
  public static final Setting<List<String>> RECORD_EXCEPTIONS =
      KEYS.add(
          Setting.list(
              "recordExceptions",
              ValueType.CLASS,
              "The exceptions that are failures, in place of the default ones."));
  public static final Setting<List<String>> IGNORE_EXCEPTIONS =
      KEYS.add(
          Setting.list(
              "ignoreExceptions",
              ValueType.CLASS,
              "Exceptions that go straight to the caller, unrecorded."));
  public static final Setting<List<String>> RECORD_STATUSES =
      KEYS.add(
          Setting.<String>list(
                  "recordStatuses",
                  ValueType.STATUS,
                  "The statuses that are failures, in place of the default ones.")
              .kindSpecific());
  public static final Setting<List<String>> IGNORE_STATUSES =
      KEYS.add(
          Setting.<String>list(
                  "ignoreStatuses",
                  ValueType.STATUS,
                  "Statuses that go straight to the caller, unrecorded.")
              .kindSpecific());

  private FailureKeys() {}
}
