package dev.resilience.agent.policy.breaker;

import dev.resilience.rules.BreakerSettings;
import org.jspecify.annotations.Nullable;

/** Admits every call, as its own ticket, and opens when the window reaches a threshold. */
final class Closed extends Phase implements Ticket {
  private volatile Window window;
  private volatile @Nullable String lastFailure;

  /** The outage that ended as this phase began, if one did. */
  private final @Nullable Outage previousOutage;

  /** When the last failure's {@code Retry-After} ends. It lies in the past if there was none. */
  private volatile long retryAt;

  Closed(CircuitBreaker breaker, long since, @Nullable Outage previousOutage) {
    super(breaker, State.CLOSED, since);
    this.previousOutage = previousOutage;
    retryAt = since;
    window = Window.of(breaker.settings(), breaker.clock);
  }

  @Override
  Ticket admit(boolean asProbe) {
    return this;
  }

  @Override
  public void record(boolean failed, boolean slow, @Nullable String what) {
    if (failed) {
      lastFailure = what;
    }
    Tally breach = failed || slow ? window.addBad(failed, slow) : window.addSuccess();
    if (breach != null) {
      synchronized (breaker) {
        if (breaker.isIn(this)) {
          open(breach, breach.explain("calls", failed ? what : lastFailure));
        }
      }
    }
  }

  @Override
  public void retryAfter(long nanos) {
    retryAt = nanos > 0 ? breaker.clock.nanoTime() + Outage.boundedRetryAfter(nanos) : since;
  }

  /** Frees the memory of old outcomes, which successes alone never do. */
  @Override
  void tick() {
    window.refresh();
  }

  @Override
  Tally tally() {
    return window.tally();
  }

  @Override
  void trip(String reason) {
    open(tally(), reason);
  }

  @Override
  void reconfigured(BreakerSettings previous) {
    BreakerSettings settings = breaker.settings();
    if (Window.isTimed(settings) == Window.isTimed(previous)) {
      window.configure(settings);
    } else {
      // A count window knows no times and a time window no order, so neither can fill the other.
      window = Window.of(settings, breaker.clock);
    }
  }

  private void open(Tally tally, String reason) {
    long now = breaker.clock.nanoTime();
    Outage outage = previousOutage == null ? new Outage(now) : previousOutage.next(since, now);
    long autoWait = Math.max(outage.autoWait(now, breaker.random), retryAt - now);
    new Open(breaker, now, outage, tally, autoWait).enter(reason, false);
  }
}
