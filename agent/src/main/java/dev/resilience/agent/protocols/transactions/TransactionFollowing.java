package dev.resilience.agent.protocols.transactions;

import dev.resilience.agent.spi.ActiveRules;

/** Says whether the clients have to follow transactions, even where no rule guards a database. */
public final class TransactionFollowing {
  private static volatile boolean hasConsumers;

  private TransactionFollowing() {}

  /** Is called when the application loads a broker's client, whose consumers may have to wait. */
  public static void consumersHaveAppeared() {
    hasConsumers = true;
  }

  public static boolean isNeeded(ActiveRules rules) {
    return hasConsumers ? rules.followsTransactions : rules.followsTransactionsWithoutConsumers;
  }
}
