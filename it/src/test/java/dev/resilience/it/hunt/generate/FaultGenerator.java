package dev.resilience.it.hunt.generate;

import static legacy.hunt.model.Fault.CUT_BODY;
import static legacy.hunt.model.Fault.EXCEPTION;
import static legacy.hunt.model.Fault.FAILED_RESULT;
import static legacy.hunt.model.Fault.INTERRUPT;
import static legacy.hunt.model.Fault.LATE_ARRIVAL;
import static legacy.hunt.model.Fault.LOST_ANSWER;
import static legacy.hunt.model.Fault.OUT_OF_MEMORY;
import static legacy.hunt.model.Fault.REFUSAL;
import static legacy.hunt.model.Fault.RESET;
import static legacy.hunt.model.Fault.SILENCE;
import static legacy.hunt.model.Fault.SLOW;
import static legacy.hunt.model.Fault.SLOW_ANSWER;
import static legacy.hunt.model.Fault.STACK_OVERFLOW;
import static legacy.hunt.model.Fault.STALLED_BODY;
import static legacy.hunt.model.Fault.STATUS_429;
import static legacy.hunt.model.Fault.STATUS_500;
import static legacy.hunt.model.Fault.STATUS_503;
import static legacy.hunt.model.Fault.STATUS_504;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import legacy.hunt.model.Area;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Shape;
import legacy.hunt.model.Step;

/** Gives some steps a fault. A fault that stands twice in a list is drawn twice as often. */
final class FaultGenerator {
  private static final List<Fault> OF_WORK =
      List.of(SLOW, SLOW, SLOW, EXCEPTION, EXCEPTION, STACK_OVERFLOW, OUT_OF_MEMORY, INTERRUPT);
  private static final List<Fault> OF_DELAYS =
      List.of(SLOW_ANSWER, SLOW_ANSWER, LATE_ARRIVAL, LATE_ARRIVAL, SILENCE);
  private static final List<Fault> OF_BREAKS = List.of(REFUSAL, RESET, LOST_ANSWER);
  private static final List<Fault> OF_HTTP =
      List.of(STATUS_429, STATUS_500, STATUS_503, STATUS_503, STATUS_504, CUT_BODY, STALLED_BODY);

  /** What comes of these depends on timing, so two runs could not be compared. */
  private static final Set<Fault> RACY = Set.of(REFUSAL, RESET, LOST_ANSWER, STATUS_504, INTERRUPT);

  private static final Set<Fault> QUICK = Set.of(RESET, STATUS_429, STATUS_500, STATUS_503);
  private static final int UNTIL_THE_END = 1000;

  private final Dice dice;
  private final Setup setup;
  private final int percent;
  private final Set<Fault> excluded = EnumSet.noneOf(Fault.class);

  FaultGenerator(Dice dice, Setup setup, Set<Kind> kinds, Strictness strictness) {
    this.dice = dice;
    this.setup = setup;
    percent = dice.oneOf(0, 20, 30, 40, 50, 60);
    if (strictness.changesNothing()) {
      excluded.addAll(RACY);
    }
    if (dice.chance(40)) {
      excluded.addAll(OF_BREAKS);
    }
    // An interrupt of the application's own would close its file channel or a shared connection.
    if (kinds.contains(Kind.FILE_WRITE)
        || kinds.contains(Kind.SEND)
        || kinds.contains(Kind.STORE)) {
      excluded.add(INTERRUPT);
    }
  }

  List<Step> addTo(List<Step> steps) {
    return steps.stream().map(step -> addTo(step.withBody(addTo(step.body)))).toList();
  }

  private Step addTo(Step step) {
    List<Fault> faults = faultsOf(step).filter(fault -> !excluded.contains(fault)).toList();
    if (faults.isEmpty() || !dice.chance(percent)) {
      return step;
    }
    Fault fault = dice.oneOf(faults);
    if (QUICK.contains(fault) && step.kind.area == Area.HTTP && dice.chance(30)) {
      return step.withFault(fault, UNTIL_THE_END);
    }
    return step.withFault(fault, fault == SILENCE ? 1 : dice.oneOf(1, 1, 2));
  }

  private Stream<Fault> faultsOf(Step step) {
    List<List<Fault>> lists =
        switch (step.kind) {
          case WORK -> List.of(OF_WORK);
          case STUBBORN_WORK -> List.of(List.of(SLOW));
          case CALL ->
              setup.services.get(step.number) == Shape.LEASE
                  ? List.of(List.of(FAILED_RESULT))
                  : List.of();
          case SELECT -> List.of(OF_DELAYS, OF_BREAKS, Collections.nCopies(6, SLOW));
          case INSERT, UPSERT -> List.of(OF_DELAYS, OF_BREAKS);
          case GET, POST, KEYED_POST, PUT -> List.of(OF_DELAYS, OF_BREAKS, OF_HTTP);
          case SEND -> List.of(OF_DELAYS);
          case STORE -> setup.store.resends() ? List.of(OF_DELAYS) : List.of(OF_DELAYS, OF_BREAKS);
          default -> List.of();
        };
    return lists.stream().flatMap(List::stream);
  }
}
