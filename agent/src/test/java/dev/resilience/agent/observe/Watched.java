package dev.resilience.agent.observe;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.observe.view.Overview;
import dev.resilience.agent.observe.view.RecentEvents;
import dev.resilience.agent.policy.FakeClock;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Rules on a fake clock, with the events that they have caused. */
public final class Watched {
  public final FakeClock clock = new FakeClock();
  public final Rulebook rulebook = new Rulebook(new Environment(clock));
  public final Overview overview = new Overview(rulebook);
  public final RecentEvents recentEvents = overview.recentEvents;

  public Watched(String rules) throws InvalidRulesException {

    apply(rules);
  }

  public void apply(String rules) throws InvalidRulesException {
    rulebook.apply(RulesReader.parse(rules).rules, List.of());
    overview.rules.accept(rules.getBytes(StandardCharsets.UTF_8));
  }

  /** Of the first rule. */
  public Guard guard(String target) {
    return rulebook.rules().get(0).guardFor(target);
  }

  /** Lets time pass with a tick each second, as the housekeeper does. */
  public void pass(int seconds) {
    for (int second = 0; second < seconds; second++) {
      clock.advanceMillis(1000);
      rulebook.tick();
    }
  }

  /** Counts attempts that succeed in 10 ms each, and leaves the breaker alone. */
  public void answer(Guard guard, int times) {
    for (int i = 0; i < times; i++) {
      guard.traffic.end(guard.traffic.start(0), Verdict.HEALTHY, 10_000_000);
      guard.counters.add(Count.SUCCESSFUL);
    }
  }

  /** Counts an attempt that fails, and leaves the breaker alone. */
  public void fail(Guard guard, String cause) {
    guard.counters.add(Count.FAILED);
    guard.monitor.failed(cause, false);
  }

  /** Lets 30 s pass, which is the longest auto wait, and sends a round of probes. */
  public void probe(Guard guard, boolean failing) {
    clock.advanceMillis(30_000);
    CircuitBreaker breaker = guard.plan().breaker;
    do {
      breaker.admit().record(failing, false, null);
    } while (breaker.state() == State.HALF_OPEN);
  }

  public void outage(Guard guard) {
    guard.plan().breaker.trip("a test");
    probe(guard, false);
  }
}
