package dev.resilience.rules.kind;

/** Describes {@code amqp} rules. */
public final class AmqpKind extends Kind<AddressPattern> {
  AmqpKind() {
    super(
        "amqp",
        5672,
        "an AMQP pattern",
        "Selects RabbitMQ connects and publishing, as in mq.internal/orders.");
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
