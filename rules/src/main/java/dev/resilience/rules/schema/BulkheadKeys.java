package dev.resilience.rules.schema;

import java.time.Duration;

/** The keys of {@code bulkhead}. */
public final class BulkheadKeys {
  public static final Section KEYS = new Section();
  public static final Setting<Integer> MAX_CALLS =
      KEYS.add(
          Setting.count(
                  "maxConcurrentCalls",
                  25,
                  1,
                  1_000_000,
                  "Calls that may run at once. With a pool it is the threads plus the queue. With auto there is no limit until the target hangs or is overloaded.")
              .orWord("auto"));
  public static final Setting<Duration> MAX_WAIT =
      KEYS.add(
          Setting.duration(
              "maxWaitDuration", Duration.ZERO, 0, "How long a call waits for a permit."));
  public static final Setting<String> SHARED =
      KEYS.add(
          Setting.<String>one(
                  "shared",
                  ValueType.NAME,
                  null,
                  "Makes one bulkhead of all that give this name. Their settings must agree.")
              .removable());
  public static final Setting<Integer> MAX_THREADS =
      KEYS.add(
          Setting.count(
                  "maxThreadPoolSize",
                  null,
                  1,
                  10_000,
                  "Runs calls on a pool of this many threads. Not for JDBC.")
              .removable());
  public static final Setting<Integer> CORE_THREADS =
      KEYS.add(
          Setting.count(
              "coreThreadPoolSize",
              null,
              0,
              10_000,
              "The pool's core size. It is maxThreadPoolSize unless set."));
  public static final Setting<Integer> QUEUE =
      KEYS.add(
          Setting.count(
              "queueCapacity",
              0,
              0,
              1_000_000,
              "Calls that may wait for one of the pool's threads."));
  public static final Setting<Duration> KEEP_ALIVE =
      KEYS.add(
          Setting.duration(
              "keepAliveDuration",
              Duration.ofSeconds(60),
              1,
              "How long a spare thread stays idle before it ends."));

  static {
    KEYS.tolerate(
        "writableStackTraceEnabled",
        "fairCallHandlingEnabled",
        "fairCallHandlingStrategyEnabled",
        "contextPropagators");
  }

  private BulkheadKeys() {}
}
