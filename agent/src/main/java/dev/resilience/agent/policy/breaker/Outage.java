package dev.resilience.agent.policy.breaker;

import java.util.concurrent.atomic.LongAdder;

/** What lasts from the moment a breaker opens until it closes again. */
final class Outage {
  final long since;
  final LongAdder rejected = new LongAdder();

  /** Guarded by the breaker's lock. */
  long failedRounds;

  Outage(long since) {
    this.since = since;
  }
}
