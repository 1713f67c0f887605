package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import dev.resilience.agent.observe.json.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Groups and spells {@link Count}s for the log, the metrics and JSON. */
public final class Counts {
  private Counts() {}

  /** Returns the counts of what a rule does to calls, in the order of the log's summaries. */
  public static List<Count> actions() {
    return Arrays.asList(
        Count.REJECTED_OPEN,
        Count.REJECTED_BULKHEAD,
        Count.REJECTED_RATE,
        Count.REJECTED_SHED,
        Count.REJECTED_RAMP_UP,
        Count.WAITED,
        Count.LET_THROUGH,
        Count.HEDGES,
        Count.HEDGES_WON,
        Count.TIMEOUTS,
        Count.RETRIES,
        Count.RETRIES_OVER_BUDGET,
        Count.FALLBACK_VALUE,
        Count.FALLBACK_METHOD,
        Count.FALLBACK_LAST_GOOD,
        Count.FALLBACK_RESPONSE,
        Count.FALLBACK_ALTERNATE,
        Count.FALLBACK_QUEUE,
        Count.FALLBACK_NONE,
        Count.INJECTED);
  }

  public static boolean isRejection(Count count) {
    return count.name().startsWith("REJECTED_");
  }

  public static boolean isFallback(Count count) {
    return count.name().startsWith("FALLBACK_");
  }

  /** Spells a constant as tags and JSON do, such as {@code half_open}. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Lists the counts that are not 0. */
  static Json json(Counters counters) {
    Json json = new Json();
    for (Count count : Count.values()) {
      long value = counters.get(count);
      if (value > 0) {
        json.add(word(count), value);
      }
    }
    return json;
  }
}
