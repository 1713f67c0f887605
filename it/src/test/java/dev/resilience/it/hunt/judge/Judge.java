package dev.resilience.it.hunt.judge;

import java.util.List;
import java.util.stream.Stream;

/** Holds a history to every invariant. */
public final class Judge {
  private static final List<Invariant> INVARIANTS =
      Stream.of(
              TransactionInvariants.ALL,
              ReleaseInvariants.ALL,
              StopInvariants.ALL,
              WriteInvariants.ALL,
              CallerInvariants.ALL,
              HealthInvariants.ALL)
          .flatMap(List::stream)
          .toList();

  private Judge() {}

  /** The first breach of each invariant. */
  public static List<Breach> breachesIn(History history) {
    return INVARIANTS.stream()
        .flatMap(each -> each.check().apply(history).limit(1).map(text -> new Breach(each, text)))
        .toList();
  }
}
