package dev.resilience.agent.guard.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Rules in force on a fake clock. Closing it checks that no permit has leaked, and no fault come.
 */
final class Scenario implements AutoCloseable {
  final Driver driver;
  final FakeTasks tasks = new FakeTasks();
  final Environment environment = new Environment(tasks.clock, tasks);
  private final Rulebook rulebook = new Rulebook(environment);
  private final Map<String, String> policies = new LinkedHashMap<>();
  private final List<Event> faults = new ArrayList<>();

  Scenario(Driver driver) {
    this.driver = driver;
    environment.events.listen(
        event -> {
          if (event.type.equals("fault")) {
            faults.add(event);
          }
        });
  }

  /** Adds a rule with these policies, as a user would write them, and returns its target. */
  Target target(String name, String keys) {
    reload(name, keys);
    return new Target(this, name);
  }

  void reload(String name, String keys) {
    policies.put(name, keys);
    StringBuilder file = new StringBuilder("rules:\n");
    policies.forEach(
        (each, its) ->
            file.append(
                "  - {name: %s, method: com.acme.Shop.%s, mode: %s, %s}\n"
                    .formatted(each, each, driver.expects("enforce", "shadow"), its)));
    try {
      rulebook.apply(RulesReader.parse(file.toString()).rules, List.of());
    } catch (InvalidRulesException e) {
      throw new AssertionError(keys, e);
    }
  }

  GuardedRule rule(String name) {
    return rulebook.rules().stream()
        .filter(each -> each.rule.name.equals(name))
        .findAny()
        .orElseThrow();
  }

  long millis() {
    return TimeUnit.NANOSECONDS.toMillis(environment.now());
  }

  void pass(long millis) {
    tasks.runUntil(new CompletableFuture<>(), TimeUnit.MILLISECONDS.toNanos(millis));
  }

  @Override
  public void close() {
    // The thread's watches outlive this clock, and must not go on waiting for one of its timers.
    pass(1_000);
    assertThat(faults).isEmpty();
    for (Guard guard : rulebook.guards()) {
      assertThat(guard.traffic.inFlight()).as("calls in flight").isZero();
      assertThat(guard.waiters.count()).as("calls that wait").isZero();
      if (guard.plan().bulkhead != null) {
        assertThat(guard.plan().bulkhead.inUse()).as("permits in use").isZero();
      }
    }
  }
}
