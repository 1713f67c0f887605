package dev.resilience.it.hunt.judge;

import dev.resilience.it.hunt.generate.Disturbance;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.servers.Origin;
import dev.resilience.it.hunt.servers.Records;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import legacy.hunt.model.Area;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Shape;
import legacy.hunt.model.Step;

/**
 * All that is known of one run.
 *
 * @param steps the scenario's steps and probes, by number
 * @param records what each area's servers recorded, read after the application's report
 * @param setAside the queued writes that the agent has set aside, as its docs allow
 * @param guardsInUse the run's rules that still count a call in flight or a permit as taken
 * @param disturbed when the scenario's disturbance struck
 * @param withoutAgent the same scenario's run without the agent, if the two must be alike
 */
public record History(
    Scenario scenario,
    Map<Integer, Step> steps,
    Executions executions,
    Map<Damage, String> damage,
    Map<Area, Records> records,
    Set<Origin> setAside,
    List<String> guardsInUse,
    List<Period> disturbed,
    Optional<History> withoutAgent) {

  public Step stepOf(Execution execution) {
    return steps.get(execution.step);
  }

  public Shape shapeOf(Execution call) {
    return scenario.setup().services.get(stepOf(call).number);
  }

  static Origin originOf(Execution execution) {
    return new Origin(execution.step, execution.id);
  }

  List<Origin> effectsOf(Area area) {
    return records.containsKey(area) ? records.get(area).effects() : List.of();
  }

  /** Whether this very execution left an effect. */
  boolean tookEffect(Execution write) {
    return effectsOf(write.kind.area).contains(originOf(write));
  }

  /** A repeatable write has one effect, which any of its executions may have left. */
  boolean isStored(Execution write) {
    return write.kind.write == Kind.Write.REPEATABLE
        ? effectsOf(write.kind.area).stream().anyMatch(effect -> effect.step() == write.step)
        : tookEffect(write);
  }

  /** An agent that was away for a while cannot know what the application began meanwhile. */
  boolean agentWasAway() {
    return scenario.disturbance() == Disturbance.DETACH_AND_ATTACH;
  }
}
