package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.guard.stats.Counters;
import dev.resilience.agent.observe.json.Json;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** Sorts {@link Count}s by their names, so that a new one shows everywhere with no change here. */
public final class Counts {
  /** What a rule does to calls, as opposed to how attempts and calls ended. */
  public static final Set<Count> ACTIONS =
      Collections.unmodifiableSet(
          EnumSet.complementOf(
              EnumSet.of(
                  Count.SUCCESSFUL,
                  Count.FAILED,
                  Count.IGNORED,
                  Count.IGNORED_ANSWERS,
                  Count.RETRIES_REJECTED,
                  Count.DIVERTED,
                  Count.SUCCESSFUL_WITH_RETRY,
                  Count.FAILED_WITH_RETRY,
                  Count.FAILED_WITHOUT_RETRY)));

  private Counts() {}

  public static boolean isRejection(Count count) {
    return count.name().startsWith("REJECTED_");
  }

  public static boolean isFallback(Count count) {
    return count.name().startsWith("FALLBACK_");
  }

  /** As in tags and JSON: {@code half_open}. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Those that are not 0. */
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
