package dev.resilience.agent.clients.transactions;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;

/**
 * What a method does to the transactions of a JMS session, a Kafka producer or a RabbitMQ channel.
 */
enum BrokerStep implements Adapter.Factory, InstanceAdapter {
  /** It begins a transaction, or all work after it is in transactions. */
  ENABLES,
  /** With it, a JMS session makes a producer or a consumer. */
  MAKES,
  /** It sends or acknowledges. */
  SENDS,
  /** It returns a message, which the commit takes from its queue for good. */
  RECEIVES,
  /** It commits, rolls back or closes. */
  SETTLES;

  @Override
  public Adapter create(Site site) {
    return this;
  }

  @Override
  public @Nullable ResilienceCall on(Object owner, @Nullable Object[] arguments) {
    if (this == SENDS) {
      BrokerTransactions.changed(owner);
      return null;
    }
    return new OnExit(
        null,
        (result, thrown) -> {
          if (this == SETTLES) {
            BrokerTransactions.settled(owner);
          } else if (this == ENABLES && thrown == null) {
            BrokerTransactions.follow(owner, false);
          } else if (this == MAKES && result != null) {
            BrokerTransactions.made(owner, result);
          } else if (this == RECEIVES && result != null) {
            BrokerTransactions.changed(owner);
          }
        });
  }
}
