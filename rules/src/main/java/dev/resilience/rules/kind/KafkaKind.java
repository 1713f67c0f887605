package dev.resilience.rules.kind;

import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.PolicyKeys;

/** Describes {@code kafka} rules, whose patterns are {@code host[:port][/topic]}. */
final class KafkaKind extends ResourceKind {
  KafkaKind() {
    super("kafka", 9092, "a Kafka pattern", "Selects sends to Kafka, as in kafka.internal/orders.");
    takes(PolicyKeys.REJECT_BUFFERED);
  }

  @Override
  public void check(Rule rule, Report report) {
    if (rule.retry != null) {
      report
          .at(PolicyKeys.RETRY)
          .warn("'retry' has no effect on a kafka rule, since the producer repeats sends itself");
    }
    boolean onlyRejects =
        rule.bulkhead != null
            || rule.rateLimiter != null
            || rule.shed != null
            || rule.inject != null
            || rule.mode == Rule.Mode.FORCED_OPEN;
    if (onlyRejects && !rule.rejectBuffered) {
      report.warn(
          "Kafka's producer buffers every send, so '"
              + rule.name
              + "' rejects none; add 'rejectBuffered: true' if it may drop them");
    }
  }
}
