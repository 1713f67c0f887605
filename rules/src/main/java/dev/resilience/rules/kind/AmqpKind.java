package dev.resilience.rules.kind;

import dev.resilience.rules.schema.PolicyKeys;

/** Describes {@code amqp} rules, whose patterns are {@code host[:port][/exchange]}. */
public final class AmqpKind extends Kind<AddressPattern> {
  AmqpKind() {
    super(
        "amqp",
        5672,
        "an AMQP pattern",
        "Selects RabbitMQ connects and publishing, as in mq.internal/orders.");
    refusesThreadPools();
    takes(PolicyKeys.REJECT_BUFFERED);
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
