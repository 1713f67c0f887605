package dev.resilience.it.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for a condition, with patience enough for a slow, busy machine. */
public final class Eventually {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("it.patience", 90));

  private Eventually() {}

  public static void until(String what, Callable<Boolean> condition) {
    polling().alias(what).until(condition);
  }

  /** Repeats the assertions until they pass. */
  public static void passes(ThrowingRunnable assertions) {
    polling().untilAsserted(assertions);
  }

  private static ConditionFactory polling() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }
}
