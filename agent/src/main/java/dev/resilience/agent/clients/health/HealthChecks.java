package dev.resilience.agent.clients.health;

import dev.resilience.agent.guard.ActiveRule;
import dev.resilience.agent.guard.Event;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Part;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.Rulebook;
import dev.resilience.agent.guard.drive.CallStack;
import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Takes the breaker's probes, one at a time, for guards whose rule has a {@code healthCheck}. */
public final class HealthChecks implements Part {
  private static final long LONGEST_NANOS = 10_000_000_000L;

  private static final long TICK_MILLIS = 100;

  private final Rulebook rulebook;
  private @Nullable Future<?> ticks;
  private final Set<Guard> probing = ConcurrentHashMap.newKeySet();

  public HealthChecks(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  @Override
  public void configure(RulesFile rules) {
    close();
    for (Rule rule : rules.rules) {
      if (ticks == null && rule.circuitBreaker != null && rule.circuitBreaker.healthCheck != null) {
        ticks =
            rulebook.environment.threads.watchdog.scheduleWithFixedDelay(
                rulebook.environment.contained(this::tick),
                TICK_MILLIS,
                TICK_MILLIS,
                TimeUnit.MILLISECONDS);
      }
    }
  }

  @Override
  public void close() {
    if (ticks != null) {
      ticks.cancel(false);
      ticks = null;
    }
  }

  private void tick() {
    for (ActiveRule active : rulebook.current().all) {
      if (active.rule.circuitBreaker != null && active.rule.circuitBreaker.healthCheck != null) {
        active.guards().forEach(this::probeIfDue);
      }
    }
  }

  private void probeIfDue(Guard guard) {
    Plan plan = guard.plan();
    CircuitBreaker breaker = plan.breaker;
    if (breaker == null || breaker.state() == State.CLOSED || breaker.nanosUntilProbe() > 0) {
      return;
    }
    URI check = guard.recovery.healthCheck(plan);
    if (check == null || !probing.add(guard)) {
      return;
    }
    try {
      guard.environment.threads.aborts.execute(
          guard.environment.contained(() -> probe(guard, plan, breaker, check)));
    } catch (RejectedExecutionException tooMany) {
      probing.remove(guard);
    }
  }

  private void probe(Guard guard, Plan plan, CircuitBreaker breaker, URI check) {
    Ticket ticket = breaker.admit();
    CallStack stack = CallStack.beginOwnCalls();
    try {
      if (ticket != null) {
        ask(
            guard,
            ticket,
            check,
            Math.min(LONGEST_NANOS, Math.min(plan.timeoutNanos, plan.slowNanos)));
      }
    } finally {
      stack.endOwnCalls();
      probing.remove(guard);
    }
  }

  private static void ask(Guard guard, Ticket ticket, URI check, long nanos) {
    int status;
    try {
      status =
          Exchange.request(
                  guard.environment,
                  Exchange.Via.APPLICATION,
                  nanos,
                  "GET",
                  check,
                  Collections.emptyMap(),
                  new byte[0],
                  0)
              .status();
    } catch (SSLException | RuntimeException e) {
      cannotTell(guard, ticket, e.getClass().getName());
      return;
    } catch (IOException e) {
      ticket.record(true, false, "health check: " + e.getClass().getName());
      return;
    }
    boolean failed = status >= 500 || status == 408 || status == 429;
    if (failed || (status >= 200 && status < 300)) {
      ticket.record(failed, false, "health check: HTTP " + status);
    } else {
      cannotTell(guard, ticket, "HTTP " + status);
    }
  }

  /**
   * A wrong path, or a check that wants credentials or a certificate, must not prolong an outage.
   */
  private static void cannotTell(Guard guard, Ticket ticket, String answer) {
    guard.recovery.leaveProbingToUsers();
    ticket.release();
    guard.environment.events.emit(
        Event.of(
            LogSettings.Level.WARN,
            "no-effect",
            guard,
            "the health check gave "
                + answer
                + ", which tells nothing, so users' calls are the probes"));
  }
}
