package dev.resilience.it.hunt;

import dev.resilience.it.hunt.generate.Rule;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.judge.Executions;
import dev.resilience.it.hunt.judge.History;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Shape;
import legacy.hunt.model.Step;

/** Counts the scenarios in which each thing really happened, to show what a hunt has covered. */
final class Tally {
  private final Map<String, Map<String, Integer>> counts = new LinkedHashMap<>();

  /** Heading and name of all that the present scenario has been counted for. */
  private final Set<List<String>> counted = new HashSet<>();

  void add(History history) {
    counted.clear();
    Scenario scenario = history.scenario();
    count("rules", scenario.strictness());
    history
        .executions()
        .all()
        .filter(each -> each.step < Scenario.FIRST_PROBE)
        .forEach(each -> add(each, history));
    for (Rule rule : scenario.rules()) {
      rule.settings().forEach(this::addSetting);
    }
  }

  private void add(Execution execution, History history) {
    Setup setup = history.scenario().setup();
    Step step = history.stepOf(execution);
    count("steps", execution.kind);
    if (step.fault != Fault.NONE) {
      count("faults", step.fault);
    }
    if (execution.failedWith("[40P01]") || execution.failedWith("[40001]")) {
      count("faults", "DEADLOCK");
    }
    if (history.disturbed().stream()
        .anyMatch(period -> period.overlapWith(execution.beganMillis, execution.endedMillis) > 0)) {
      count("while running", history.scenario().disturbance());
    }
    switch (execution.kind) {
      case TRANSACTION -> count("transactions", setup.demarcation);
      case SELECT, INSERT, UPSERT -> {
        count("databases", setup.database);
        count("pools", setup.pool);
      }
      case GET -> count("HTTP reads", setup.http);
      case POST, KEYED_POST, PUT -> count("HTTP writes", setup.http);
      case STORE -> count("stores", setup.store);
      case DELIVERY -> count("listeners", setup.container);
      case CALL -> count("methods", setup.services.get(step.number));
      default -> {}
    }
    addWhatTheAgentDid(execution, history);
  }

  private void addWhatTheAgentDid(Execution execution, History history) {
    Executions executions = history.executions();
    boolean isCall = execution.kind == Kind.CALL;
    Map.of(
            "rejected", execution.failedWith(Executions.REJECTED),
            "stopped", execution.failedWith(Executions.STOPPED),
            "injected", execution.failedWith(Executions.INJECTED),
            "fell back", executions.gotFallback(execution),
            "queued", Executions.wasQueued(execution),
            "repeated a method",
                isCall
                    && executions.childrenOf(execution).size() > 1
                    && history.shapeOf(execution) != Shape.PERIODIC)
        .forEach((action, happened) -> countIf(happened, "the agent", action));
    countIf(
        isCall && executions.inside(execution).anyMatch(inner -> inner.kind == Kind.CALL),
        "methods",
        "calling each other");
  }

  private void addSetting(String key, String value) {
    count("settings", Rule.sectionOf(key));
    countIf(key.endsWith("waitWhileOpen") || key.endsWith("maxThreadPoolSize"), "settings", key);
    countIf(value.equals("auto"), "settings", key + ": auto");
    countIf(key.equals("fallback"), "fallbacks", value.replaceAll("^\\W+(\\w+).*", "$1"));
  }

  private void countIf(boolean happened, String heading, String name) {
    if (happened) {
      count(heading, name);
    }
  }

  private void count(String heading, Object name) {
    if (counted.add(List.of(heading, name.toString()))) {
      counts
          .computeIfAbsent(heading, unused -> new TreeMap<>())
          .merge(name.toString(), 1, Integer::sum);
    }
  }

  Set<String> namesUnder(String heading) {
    return counts.getOrDefault(heading, Map.of()).keySet();
  }

  @Override
  public String toString() {
    return counts.entrySet().stream()
        .map(
            each -> "  " + each.getKey() + ": " + each.getValue().toString().replaceAll("[{}]", ""))
        .collect(Collectors.joining("\n"));
  }
}
