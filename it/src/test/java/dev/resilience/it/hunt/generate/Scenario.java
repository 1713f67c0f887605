package dev.resilience.it.hunt.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import legacy.hunt.model.Area;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Step;

/**
 * A generated application with its faults and rules.
 *
 * @param roots the workers, and at most one listener
 * @param cuts what the shrinker has taken out of the seed's own scenario, in order
 */
public record Scenario(
    long seed,
    Strictness strictness,
    Setup setup,
    List<Step> roots,
    List<Rule> rules,
    List<String> cuts) {
  /** Probes are numbered from here, past every generated step. */
  public static final int FIRST_PROBE = 1000;

  public static Scenario of(long seed) {
    return new ScenarioGenerator(seed).generate();
  }

  public Disturbance disturbance() {
    return Disturbance.of(seed);
  }

  public Stream<Step> steps() {
    return roots.stream().flatMap(Step::all);
  }

  public boolean uses(Area area) {
    return steps().anyMatch(step -> step.kind.area == area);
  }

  public boolean has(Kind kind) {
    return steps().anyMatch(step -> step.kind == kind);
  }

  public boolean has(Fault fault) {
    return steps().anyMatch(step -> step.fault == fault);
  }

  public Scenario withRules(List<Rule> others) {
    return new Scenario(seed, strictness, setup, roots, others, cuts);
  }

  /** The values that the rules give a key, before or after a reload. */
  public Stream<String> valuesOf(String key) {
    return rules.stream()
        .flatMap(rule -> Stream.of(rule.settings().get(key), rule.reloaded().get(key)))
        .filter(Objects::nonNull);
  }

  /** Steps that use each dependency and service once more, after the faults. */
  public List<Step> probes() {
    AtomicInteger ids = new AtomicInteger(FIRST_PROBE);
    BiFunction<Kind, Integer, Step> step =
        (kind, number) -> new Step(ids.getAndIncrement(), kind, number, List.of());
    List<Step> probes = new ArrayList<>();
    if (uses(Area.SQL)) {
      probes.add(step.apply(Kind.UPSERT, 0));
      probes.add(step.apply(Kind.TRANSACTION, 0).withBody(List.of(step.apply(Kind.UPSERT, 0))));
    }
    if (uses(Area.HTTP)) {
      probes.addAll(List.of(step.apply(Kind.GET, 0), step.apply(Kind.KEYED_POST, 0)));
    }
    if (uses(Area.STORE)) {
      probes.addAll(List.of(step.apply(Kind.STORE, 0), step.apply(Kind.READ_BACK, 0)));
    }
    if (has(Kind.LISTENER)) {
      probes.add(step.apply(Kind.SEND, 0));
    }
    steps()
        .filter(each -> each.kind == Kind.CALL)
        .map(call -> call.number)
        .distinct()
        .forEach(service -> probes.add(step.apply(Kind.CALL, service)));
    return probes;
  }
}
