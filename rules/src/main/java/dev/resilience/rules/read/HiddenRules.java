package dev.resilience.rules.read;

import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.CallPattern;
import dev.resilience.rules.kind.Kind;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds a rule whose every call is taken by earlier rules. It may miss one, but never invents one.
 */
final class HiddenRules {
  /** Each pattern is held against a bounded number of others, which keeps a large file linear. */
  private static final int MOST_COMPARED = 64;

  /**
   * Earlier patterns and their rules' places, by exact host or class. The rest share one key a
   * kind.
   */
  private final Map<String, Map<CallPattern, Place>> earlier = new HashMap<>();

  /** A comparison may cost the product of two lengths. Past this much work the search gives up. */
  private long allowance = 1_000_000_000;

  /** Takes the rules in file order. Returns the place of an earlier one that hides this, if any. */
  @Nullable Place hiderOf(Rule rule, Place place) {
    List<CallPattern> patterns = rule.selector.patterns;
    Place hider = null;
    for (CallPattern pattern : patterns) {
      hider = coverOf(pattern, key(rule.kind, pattern));
      hider = hider == null ? coverOf(pattern, rule.kind.key) : hider;
      if (hider == null) {
        break;
      }
    }
    if (rule.mode != Rule.Mode.SHADOW
        && rule.when == null
        && rule.selector.except.isEmpty()
        && !rule.selector.isNarrowedToClient()) {
      for (CallPattern pattern : patterns) {
        remember(key(rule.kind, pattern), pattern, place);
      }
    }
    return hider;
  }

  private void remember(String key, CallPattern pattern, Place place) {
    Map<CallPattern, Place> patterns = earlier.get(key);
    if (patterns == null) {
      patterns = new LinkedHashMap<>(2);
      earlier.put(key, patterns);
    }
    if (patterns.size() < MOST_COMPARED) {
      patterns.put(pattern, place);
    }
  }

  private @Nullable Place coverOf(CallPattern pattern, String key) {
    for (Map.Entry<CallPattern, Place> other :
        earlier.getOrDefault(key, Collections.<CallPattern, Place>emptyMap()).entrySet()) {
      allowance -= (long) other.getKey().length() * pattern.length();
      if (allowance < 0) {
        return null;
      }
      if (other.getKey().covers(pattern)) {
        return other.getValue();
      }
    }
    return null;
  }

  private static String key(Kind<?> kind, CallPattern pattern) {
    return pattern.exactName() == null ? kind.key : kind.key + " " + pattern.exactName();
  }
}
