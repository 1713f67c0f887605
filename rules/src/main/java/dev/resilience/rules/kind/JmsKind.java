package dev.resilience.rules.kind;

/** Describes {@code jms} rules. */
public final class JmsKind extends Kind<AddressPattern> {
  JmsKind() {
    super(
        "jms", 61616, "a JMS pattern", "Selects JMS connects and sends, as in mq.internal/orders.");
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
