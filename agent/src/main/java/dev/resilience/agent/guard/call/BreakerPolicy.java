package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.Recovery;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * Takes a ticket from the circuit breaker, unless a health check or a ramp-up keeps the call out.
 */
final class BreakerPolicy extends Policy {
  private final CircuitBreaker breaker;

  /** The rejections of one millisecond share their text. Threads may race to replace it. */
  private @Nullable OpenReason lastReason;

  BreakerPolicy(CircuitBreaker breaker) {
    this.breaker = breaker;
  }

  @Override
  @Nullable Step apply(Call call) {
    Ticket ticket = breaker.admitIfClosed();
    if (ticket == null || call.guard.recovery.isRampingUp()) {
      return applyInTrouble(call);
    }
    call.attempt.take(ticket);
    return null;
  }

  private @Nullable Step applyInTrouble(Call call) {
    boolean isClosed = breaker.state() == State.CLOSED;
    Recovery recovery = call.guard.recovery;
    if (!isClosed && recovery.healthCheck(call.plan) != null) {
      return call.admitter.refuse(
          Refusal.CIRCUIT,
          "circuit is open, next health check in " + Durations.text(breaker.nanosUntilProbe()));
    }
    if (recovery.isRampingUp()
        && !call.getsConnection()
        && !isAmong(recovery.admittedShare(call.plan))) {
      return call.admitter.refuse(Refusal.RAMP_UP, "circuit has just closed, and is ramping up");
    }
    call.admitter.probing = !isClosed;
    Ticket ticket = ticketFrom(breaker, call);
    if (ticket == null) {
      return call.admitter.refuse(Refusal.CIRCUIT, whyShut());
    }
    call.attempt.take(ticket);
    return null;
  }

  private String whyShut() {
    long wait = breaker.nanosUntilProbe();
    if (wait <= 0) {
      return "circuit is half-open, and its probes are out";
    }
    OpenReason last = lastReason;
    if (last == null || last.waitMillis != wait / 1_000_000) {
      last = new OpenReason(wait);
      lastReason = last;
    }
    return last.text;
  }

  private static final class OpenReason {
    final long waitMillis;
    final String text;

    OpenReason(long waitNanos) {
      waitMillis = waitNanos / 1_000_000;
      text = "circuit is open, next probe in ".concat(Durations.text(waitNanos));
    }
  }

  /** The breaker's own count of rejections must leave out a call that waits. */
  static @Nullable Ticket ticketFrom(CircuitBreaker breaker, Call call) {
    boolean isBorrow = call.admission == Admission.BORROW;
    if (!call.admitter.probing) {
      return isBorrow ? breaker.admitWithoutProbe() : breaker.admit();
    }
    if (!isBorrow) {
      return breaker.admitWaiting();
    }
    boolean isShut = breaker.state() == State.OPEN && breaker.nanosUntilProbe() > 0;
    return isShut ? null : breaker.admitWithoutProbe();
  }
}
