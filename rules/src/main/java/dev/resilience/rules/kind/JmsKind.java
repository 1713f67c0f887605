package dev.resilience.rules.kind;

import dev.resilience.rules.schema.PolicyKeys;

/** Describes {@code jms} rules, whose patterns are {@code host[:port][/destination]}. */
public final class JmsKind extends Kind<AddressPattern> {
  JmsKind() {
    super(
        "jms", 61616, "a JMS pattern", "Selects JMS connects and sends, as in mq.internal/orders.");
    refusesThreadPools();
    takes(PolicyKeys.REJECT_BUFFERED);
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
