package dev.resilience.stress;

import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.rules.BreakerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A breaker on a clock that stands still until told, with the states it has entered. */
final class WatchedBreaker {
  static final long SECOND = 1_000_000_000;

  final CircuitBreaker breaker;
  private final AtomicLong now = new AtomicLong();
  private final List<String> entered = Collections.synchronizedList(new ArrayList<>());

  WatchedBreaker(BreakerSettings settings) {
    breaker =
        new CircuitBreaker(settings, now::get, transition -> entered.add(transition.to.name()));
  }

  /** Half of the calls open it, for one second; a probe expires after ten. */
  static BreakerSettings settings(
      BreakerSettings.WindowType type, int size, int minimum, int probes) {
    return settings(type, size, minimum, probes, Duration.ofSeconds(1));
  }

  /** The same with this wait, which is null for auto. */
  static BreakerSettings settings(
      BreakerSettings.WindowType type, int size, int minimum, int probes, @Nullable Duration wait) {
    return new BreakerSettings(
        type,
        size,
        minimum,
        50,
        null,
        100,
        wait,
        false,
        1,
        Duration.ofSeconds(1),
        probes,
        Duration.ofSeconds(10),
        true,
        null,
        null,
        null);
  }

  WatchedBreaker readyToProbe() {
    breaker.trip("tripped");
    advance(SECOND);
    return this;
  }

  void advance(long nanos) {
    now.addAndGet(nanos);
  }

  /** Returns 1 if the call was admitted. */
  int call(boolean failed) {
    Ticket ticket = breaker.admit();
    if (ticket == null) {
      return 0;
    }
    ticket.record(failed, false, null);
    return 1;
  }

  Ticket admitted() {
    return Objects.requireNonNull(breaker.admit());
  }

  String history() {
    return String.join(" ", entered);
  }
}
