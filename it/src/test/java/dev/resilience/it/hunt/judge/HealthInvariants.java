package dev.resilience.it.hunt.judge;

import dev.resilience.it.hunt.generate.Disturbance;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.servers.Origin;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Kind;

/** A healthy dependency is left alone, and all works again once the faults have ended. */
final class HealthInvariants {
  /** Below this, a timeout is too short to tell from the agent's error in measuring a freeze. */
  private static final int LEAST_TIMEOUT_MILLIS = 1000;

  static final List<Invariant> ALL =
      List.of(
          Invariant.always(
              6, "shadow mode and unreached limits change nothing", HealthInvariants::changes),
          Invariant.always(
              6, "a frozen JVM's time does not count", HealthInvariants::earlyTimeouts),
          Invariant.without(Damage.PROBE_FAILS, 0, "all works again once the faults end"),
          Invariant.without(Damage.THREAD_STUCK, 0, "every thread comes back"),
          Invariant.without(Damage.STEP_UNFINISHED, 0, "every call ends"),
          Invariant.without(Damage.MESSAGE_UNHANDLED, 0, "every message is handled"));

  private HealthInvariants() {}

  private static Stream<String> changes(History history) {
    return history.withoutAgent().stream()
        .flatMap(
            plain -> {
              List<String> expected = outcomes(plain);
              List<String> actual = outcomes(history);
              return IntStream.range(0, Math.min(expected.size(), actual.size()))
                  .filter(i -> !expected.get(i).equals(actual.get(i)))
                  .mapToObj(i -> actual.get(i) + ", but without the agent " + expected.get(i));
            });
  }

  /** What each caller was told, in the order of telling, and then what the servers have. */
  private static List<String> outcomes(History history) {
    Stream<String> told =
        history
            .executions()
            .all()
            .filter(each -> each.step < Scenario.FIRST_PROBE)
            .sorted(Comparator.comparingInt(each -> each.end))
            .map(
                each ->
                    each.failure == null
                        ? each.toString()
                        : "step " + each.step + " threw " + each.failure.types.get(0));
    Stream<String> recorded =
        history.records().values().stream()
            .flatMap(
                records ->
                    Stream.of(
                        "the server stored steps " + steps(records.effects()),
                        "the server was asked by steps " + steps(records.requests())));
    return Stream.concat(told, recorded).toList();
  }

  private static List<Integer> steps(List<Origin> origins) {
    return Origin.stepsOf(origins).stream().sorted().toList();
  }

  /** A slow machine only makes a job last longer, so it cannot cause this breach. */
  private static Stream<String> earlyTimeouts(History history) {
    Scenario scenario = history.scenario();
    int shortest =
        Stream.of("timeout", "idleTimeout")
            .flatMap(scenario::valuesOf)
            .mapToInt(value -> Integer.parseInt(value.replace("ms", "")))
            .min()
            .orElse(0);
    if (scenario.disturbance() != Disturbance.FREEZE || shortest < LEAST_TIMEOUT_MILLIS) {
      return Stream.empty();
    }
    return history
        .executions()
        .all()
        .filter(each -> each.failedWith(Executions.STOPPED))
        .filter(each -> millisOfRunning(each, history) < shortest / 3)
        .map(
            each -> each + ", after its job had run for " + millisOfRunning(each, history) + " ms");
  }

  /** From the beginning of the execution's job, since any call around it may have timed out. */
  private static long millisOfRunning(Execution execution, History history) {
    long began =
        history
            .executions()
            .around(execution)
            .filter(outer -> outer.kind != Kind.WORKER && outer.kind != Kind.LISTENER)
            .mapToLong(outer -> outer.beganMillis)
            .min()
            .orElse(execution.beganMillis);
    long frozen =
        history.disturbed().stream()
            .mapToLong(freeze -> freeze.overlapWith(began, execution.endedMillis))
            .sum();
    return execution.endedMillis - began - frozen;
  }
}
