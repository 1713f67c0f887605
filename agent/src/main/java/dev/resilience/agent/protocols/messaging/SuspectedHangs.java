package dev.resilience.agent.protocols.messaging;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Remembers which guards' brokers seem to hang. A send that gets no answer from the broker succeeds
 * even then, so counting it would keep the circuit closed, or close it too early.
 */
final class SuspectedHangs {
  /** Sends that get no answer may be the only ones left to close a circuit. */
  private static final long LONGEST_WHILE_OPEN_NANOS = 10_000_000_000L;

  private static final WeakIdentityMap<GuardView, AtomicLong> NOTED_AT = new WeakIdentityMap<>();

  private SuspectedHangs() {}

  static void note(GuardView guard) {
    long now = guard.environment().now();
    AtomicLong known = NOTED_AT.get(guard);
    (known != null ? known : NOTED_AT.putIfAbsent(guard, new AtomicLong(now))).set(now);
  }

  /** A suspicion lasts for two timeouts, within which a caller that still hangs renews it. */
  static boolean include(GuardView guard) {
    AtomicLong notedAt = NOTED_AT.isEmpty() ? null : NOTED_AT.get(guard);
    Duration timeout = guard.rule().timeout;
    if (notedAt == null || timeout == null) {
      return false;
    }
    long age = guard.environment().now() - notedAt.get();
    return age / 2 < Environment.nanos(timeout)
        && (guard.isCircuitClosed() || age < LONGEST_WHILE_OPEN_NANOS);
  }
}
