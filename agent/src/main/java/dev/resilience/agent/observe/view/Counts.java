package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import dev.resilience.agent.observe.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** Groups and spells {@link Count}s for the log, the metrics and JSON. */
public final class Counts {
  private Counts() {}

  /** Returns the counts of what a rule does to calls, in the order of the log's summaries. */
  public static List<Count> actions() {
    List<Count> actions = new ArrayList<>(EnumSet.range(Count.REJECTED_OPEN, Count.HEDGES_WON));
    Collections.addAll(actions, Count.TIMEOUTS, Count.RETRIES, Count.RETRIES_OVER_BUDGET);
    actions.addAll(Count.FALLBACKS);
    Collections.addAll(actions, Count.FALLBACK_NONE, Count.INJECTED);
    return actions;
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
