package dev.resilience.it.hunt.judge;

import dev.resilience.it.hunt.generate.Rule;
import dev.resilience.it.hunt.servers.Records;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import legacy.hunt.model.Area;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;

/** Giving something back is never refused, and all that was taken comes back. */
final class ReleaseInvariants {
  /** Clean-up gets a second after a stop, so less than this is certainly too little. */
  private static final int TOO_LITTLE_MILLIS = 800;

  static final List<Invariant> ALL =
      List.of(
          Invariant.always(2, "giving back is never refused", ReleaseInvariants::refusals),
          Invariant.inTheEnd(2, "every session lock is released", ReleaseInvariants::heldLocks),
          Invariant.always(2, "a session lock has one holder", ReleaseInvariants::secondHolders),
          Invariant.always(
              2, "a finally block gets its second", ReleaseInvariants::hurriedCleanUps),
          Invariant.without(Damage.MUTEX_HELD, 2, "every lock of the JVM is released"),
          Invariant.without(Damage.CONNECTION_LENT, 2, "every connection comes back"),
          Invariant.without(Damage.LEASE_OPEN, 7, "a dropped result is closed"),
          Invariant.inTheEnd(
              7, "every permit comes back", history -> history.guardsInUse().stream()));

  private ReleaseInvariants() {}

  private static Stream<String> refusals(History history) {
    Executions executions = history.executions();
    return executions
        .of(Kind.COMMIT, Kind.ROLLBACK, Kind.UNLOCK, Kind.CLOSE)
        .filter(each -> Executions.wasRefused(each) || executions.gotFallback(each))
        .filter(each -> each.kind != Kind.UNLOCK || wasGranted(each, executions))
        .map(each -> each + ", and was not carried out");
  }

  private static boolean wasGranted(Execution unlock, Executions executions) {
    return executions.of(Kind.LOCKED).anyMatch(locked -> locked.parent == unlock.parent);
  }

  private static Stream<String> heldLocks(History history) {
    return history.records().values().stream()
        .filter(Records::holdsLock)
        .map(
            records ->
                "a session holds the lock after " + history.executions().of(Kind.UNLOCK).toList());
  }

  /** A connection that the network breaks loses its lock by itself. */
  private static Stream<String> secondHolders(History history) {
    if (history.agentWasAway()
        || history
            .scenario()
            .steps()
            .anyMatch(step -> step.kind.area == Area.SQL && step.fault.breaksConnections())) {
      return Stream.empty();
    }
    List<Execution> holders = history.executions().of(Kind.LOCKED).toList();
    return IntStream.range(1, holders.size())
        .filter(i -> holders.get(i).id < holders.get(i - 1).end)
        .mapToObj(
            i -> "step " + holders.get(i).step + " got the lock before " + holders.get(i - 1));
  }

  /** A slow machine only makes a block last longer, so it cannot cause this breach. */
  private static Stream<String> hurriedCleanUps(History history) {
    Executions executions = history.executions();
    return executions
        .of(Kind.FINALLY)
        .filter(block -> block.failedWith(Executions.STOPPED))
        .filter(block -> followsAStopTooClosely(block, history))
        .map(block -> block + ", less than a second after its method was stopped");
  }

  private static boolean followsAStopTooClosely(Execution block, History history) {
    Executions executions = history.executions();
    List<Execution> calls = executions.around(block).filter(e -> e.kind == Kind.CALL).toList();
    if (calls.size() != 1 || history.scenario().has(Fault.INTERRUPT)) {
      return false;
    }
    Execution call = calls.get(0);
    String rule = Rule.serviceName(history.stepOf(call).number);
    boolean stoppedBefore =
        executions
            .all()
            .filter(each -> each.parent == block.parent && each.end < block.id)
            .anyMatch(
                each ->
                    each.failedWith(InterruptedException.class)
                        || (each.failedWith(rule) && each.failedWith(Executions.STOPPED)));
    return stoppedBefore
        && (block.failedWith(rule) || block.failedWith("an outer timeout"))
        && block.endedMillis - call.beganMillis < TOO_LITTLE_MILLIS;
  }
}
