package dev.resilience.rules.kind;

import dev.resilience.rules.schema.FallbackKeys;
import dev.resilience.rules.schema.PolicyKeys;

/** Describes {@code tally} rules, which select the reads of a made-up store of counters. */
final class TallyKind extends Kind<AddressPattern> {
  TallyKind() {
    super("tally", 7411, "a tally pattern", "Selects counters, as in tally.internal/visits*.");
    takes(PolicyKeys.HEDGE, FallbackKeys.VALUE);
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
