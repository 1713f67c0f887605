package dev.resilience.agent.observe;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.view.Journal;
import dev.resilience.agent.policy.FakeClock;
import dev.resilience.agent.policy.breaker.CircuitBreaker;
import dev.resilience.agent.policy.breaker.State;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.util.List;

/** Rules on a fake clock, with the events that they have caused. */
public final class Watched {
  public final FakeClock clock = new FakeClock();
  public final Rulebook rulebook = new Rulebook(new Environment(clock));
  public final Journal journal = new Journal();

  public Watched(String rules) throws InvalidRulesException {
    rulebook.environment.events.listen(journal);
    apply(rules);
  }

  public void apply(String rules) throws InvalidRulesException {
    rulebook.apply(RulesReader.parse(rules).rules, List.of());
  }

  /** Of the first rule. */
  public Guard guard(String target) {
    return rulebook.rules().get(0).guardFor(target);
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
