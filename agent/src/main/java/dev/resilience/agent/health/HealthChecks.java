package dev.resilience.agent.health;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.outbound.Reply;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.agent.protocols.http.RetryAfter;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.rules.LogSettings;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import javax.net.ssl.SSLException;

/** Takes the breaker's probes for guards whose rule has a {@code healthCheck}. */
public final class HealthChecks {
  private static final long LONGEST_NANOS = 10_000_000_000L;

  private final Rulebook rulebook;

  /** The newest probe of each guard, while it is in flight. */
  private final Map<Guard, Ticket> lastProbes = new ConcurrentHashMap<>();

  public HealthChecks(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  /** Starts the probes that are due. Call it several times a second, from one thread. */
  public void tick() {
    for (GuardedRule active : rulebook.rules()) {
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
    Ticket last = lastProbes.get(guard);
    boolean isAuto = breaker.settings().waitDurationInOpenState == null;
    // The auto wait paces its own probes, and lets one pass another that hangs.
    Ticket ticket = check == null || (last != null && !isAuto) ? null : breaker.admitWaiting();
    if (check == null || ticket == null) {
      return;
    }
    boolean started = false;
    try {
      lastProbes.put(guard, ticket);
      guard
          .environment
          .tasks
          .aborts()
          .execute(guard.environment.contained(() -> probe(guard, plan, ticket, check)));
      started = true;
    } catch (RejectedExecutionException tooMany) {
      // The next tick tries again.
    } finally {
      if (!started) {
        end(guard, ticket);
      }
    }
  }

  private void probe(Guard guard, Plan plan, Ticket ticket, URI check) {
    try {
      long nanos = Math.min(LONGEST_NANOS, Math.min(plan.timeoutNanos, plan.slowNanos));
      CallStack stack = CallStack.beginOwnCalls();
      try {
        ask(guard, ticket, check, ticket.timeout(nanos, true));
      } finally {
        stack.endOwnCalls();
      }
    } finally {
      end(guard, ticket);
    }
  }

  /** Releasing a probe whose outcome has been recorded does nothing. */
  private void end(Guard guard, Ticket ticket) {
    lastProbes.remove(guard, ticket);
    ticket.release();
  }

  private static void ask(Guard guard, Ticket ticket, URI check, long nanos) {
    Reply reply;
    try {
      reply =
          Exchange.request(
              guard.environment,
              Exchange.Via.APPLICATION,
              nanos,
              "GET",
              check,
              Collections.emptyMap(),
              new byte[0],
              0);
    } catch (SSLException | RuntimeException e) {
      cannotTell(guard, e.getClass().getName());
      return;
    } catch (IOException e) {
      ticket.record(true, false, "health check: " + e.getClass().getName());
      return;
    }
    int status = reply.status();
    boolean failed = status >= 500 || status == 408 || status == 429;
    if (failed || (status >= 200 && status < 300)) {
      ticket.retryAfter(RetryAfter.nanos(reply.header("Retry-After"), System.currentTimeMillis()));
      ticket.record(failed, false, "health check: HTTP " + status);
    } else {
      cannotTell(guard, "HTTP " + status);
    }
  }

  /**
   * A wrong path, or a check that wants credentials or a certificate, must not prolong an outage.
   */
  private static void cannotTell(Guard guard, String answer) {
    guard.recovery.leaveProbingToUsers();
    guard.environment.events.emit(
        Event.of(
            LogSettings.Level.WARN,
            "no-effect",
            guard.name,
            guard.target,
            "the health check gave "
                + answer
                + ", which tells nothing, so users' calls are the probes"));
  }
}
