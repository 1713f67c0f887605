package dev.resilience.rules.kind;

/** Describes {@code kafka} rules. */
public final class KafkaKind extends Kind<AddressPattern> {
  KafkaKind() {
    super("kafka", 9092, "a Kafka pattern", "Selects sends to Kafka, as in kafka.internal/orders.");
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
