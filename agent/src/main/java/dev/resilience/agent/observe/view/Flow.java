package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;

/** The counts that a trend follows over time. */
enum Flow {
  SUCCESSFUL,
  FAILED,
  REJECTED,
  RETRIES,
  HEDGES,
  TIMEOUTS,
  FALLBACKS;

  long total(Counters counters) {
    switch (this) {
      case REJECTED:
        return counters.rejections();
      case FALLBACKS:
        return Counts.fallbacks(counters);
      default:
        return counters.get(Count.valueOf(name()));
    }
  }
}
