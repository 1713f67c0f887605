package dev.resilience.it.hunt.judge;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import legacy.hunt.model.Area;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Kind;

/** Transactions stay whole. */
final class TransactionInvariants {
  static final List<Invariant> ALL =
      List.of(
          Invariant.always(
              1,
              "a committed transaction has all its writes",
              TransactionInvariants::missingWrites),
          Invariant.always(
              1,
              "a failed attempt's writes are not committed",
              TransactionInvariants::hiddenFailures),
          Invariant.always(
              1,
              "a rolled back transaction stores nothing",
              TransactionInvariants::survivingWrites),
          Invariant.always(
              1, "nothing is rejected in mid-transaction", TransactionInvariants::lateRejections));

  private TransactionInvariants() {}

  private static Stream<String> missingWrites(History history) {
    return committed(history)
        .flatMap(
            transaction ->
                writesIn(transaction, history)
                    .filter(write -> write.returned() && !history.isStored(write))
                    .map(write -> transaction + ", and " + write + ", but that is not stored"));
  }

  /** Without the fallback, the failure would have made the caller roll back. */
  private static Stream<String> hiddenFailures(History history) {
    Executions executions = history.executions();
    return committed(history)
        .flatMap(executions::inside)
        .filter(call -> call.kind == Kind.CALL && executions.gotFallback(call))
        .flatMap(
            call ->
                writesIn(call, history)
                    .filter(history::tookEffect)
                    .map(write -> call + " from a fallback, but " + write + " was committed"));
  }

  private static Stream<String> survivingWrites(History history) {
    return ended(history)
        .filter(transaction -> commitOf(transaction, history).isEmpty())
        .flatMap(transaction -> writesIn(transaction, history))
        .filter(history::tookEffect)
        .map(write -> write + ", and is stored although its transaction was never committed");
  }

  private static Stream<String> lateRejections(History history) {
    if (history.agentWasAway()) {
      return Stream.empty();
    }
    return ended(history)
        .flatMap(
            transaction -> {
              List<Execution> statements = statementsIn(transaction, history).toList();
              long succeeded = statements.stream().takeWhile(Execution::returned).count();
              return statements.stream().skip(succeeded).limit(succeeded == 0 ? 0 : 1);
            })
        .filter(Executions::wasRefused)
        .map(statement -> statement + ", after its transaction had begun its work");
  }

  /** The transactions whose caller was told so, and those of which anything is stored. */
  private static Stream<Execution> committed(History history) {
    return ended(history)
        .filter(
            transaction ->
                commitOf(transaction, history)
                    .filter(
                        commit ->
                            commit.returned()
                                || writesIn(transaction, history).anyMatch(history::tookEffect))
                    .isPresent());
  }

  private static Stream<Execution> ended(History history) {
    return history.executions().of(Kind.TRANSACTION).filter(Execution::hasEnded);
  }

  private static Optional<Execution> commitOf(Execution transaction, History history) {
    return history.executions().childrenOf(transaction).stream()
        .filter(child -> child.kind == Kind.COMMIT)
        .findFirst();
  }

  private static Stream<Execution> statementsIn(Execution outer, History history) {
    return history.executions().inside(outer).filter(each -> each.kind.area == Area.SQL);
  }

  private static Stream<Execution> writesIn(Execution outer, History history) {
    return statementsIn(outer, history).filter(each -> each.kind.writes());
  }
}
