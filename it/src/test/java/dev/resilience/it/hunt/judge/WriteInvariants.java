package dev.resilience.it.hunt.judge;

import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.servers.Origin;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Kind;

/** What was acknowledged is stored, once and in order. These hold for the writes of any client. */
final class WriteInvariants {
  /** Two hosts, three attempts, a hedge for each, and the client's own second try. */
  private static final int MOST_REQUESTS = 2 * 3 * 2 * 2;

  static final List<Invariant> ALL =
      List.of(
          Invariant.always(0, "an acknowledged write is stored", history -> lost(history, false)),
          Invariant.inTheEnd(0, "a queued write is delivered", history -> lost(history, true)),
          Invariant.always(0, "a rejected write is not stored", WriteInvariants::storedRejections),
          Invariant.always(4, "no write takes effect twice", WriteInvariants::repeats),
          Invariant.always(4, "writes take effect in order", WriteInvariants::overtakings),
          Invariant.always(4, "one call passes each guard once", WriteInvariants::floods));

  private WriteInvariants() {}

  private static Stream<String> lost(History history, boolean queued) {
    return acknowledged(history)
        .filter(write -> Executions.wasQueued(write) == queued && !history.isStored(write))
        .map(write -> write + ", but is not stored");
  }

  private static Stream<String> storedRejections(History history) {
    return writes(history)
        .filter(write -> !write.kind.isSafeToRepeat() && write.failedWith(Executions.REJECTED))
        .filter(history::tookEffect)
        .map(write -> write + ", but is stored");
  }

  private static Stream<String> repeats(History history) {
    return writes(history)
        .filter(write -> write.kind.write == Kind.Write.ONCE)
        .filter(
            write ->
                history.effectsOf(write.kind.area).stream()
                        .filter(effect -> effect.step() == write.step)
                        .count()
                    > 1)
        .filter(write -> write.step < Scenario.FIRST_PROBE)
        .map(write -> write + ", and took effect more than once");
  }

  /** While the agent is detached, new writes pass the backlog of its queue. */
  private static Stream<String> overtakings(History history) {
    return acknowledged(history)
        .filter(first -> history.records().get(first.kind.area).ordered())
        .filter(first -> !(Executions.wasQueued(first) && history.agentWasAway()))
        .flatMap(
            first -> {
              List<Origin> effects = history.effectsOf(first.kind.area);
              return effects.stream()
                  .limit(Math.max(0, effects.lastIndexOf(History.originOf(first))))
                  .flatMap(effect -> history.executions().withId(effect.execution()).stream())
                  .filter(next -> first.end < next.id)
                  .map(
                      next ->
                          first + " before step " + next.step + " began, but took effect after it");
            });
  }

  private static Stream<String> floods(History history) {
    return history.records().values().stream()
        .flatMap(records -> records.requests().stream())
        .collect(Collectors.groupingBy(Origin::execution, Collectors.counting()))
        .entrySet()
        .stream()
        .filter(requests -> requests.getValue() > MOST_REQUESTS)
        .flatMap(
            requests ->
                history.executions().withId(requests.getKey()).stream()
                    .filter(call -> !Executions.wasQueued(call))
                    .map(call -> call + ", after " + requests.getValue() + " requests"));
  }

  /** A write in a transaction is acknowledged by its commit, which has invariants of its own. */
  private static Stream<Execution> acknowledged(History history) {
    return writes(history)
        .filter(write -> write.returned() && history.executions().transactionOf(write).isEmpty())
        .filter(write -> !history.setAside().contains(History.originOf(write)));
  }

  private static Stream<Execution> writes(History history) {
    return history.executions().all().filter(each -> each.kind.writes());
  }
}
