package dev.resilience.rules.read;

import dev.resilience.rules.GrpcPattern;
import dev.resilience.rules.HttpPattern;
import dev.resilience.rules.InboundPattern;
import dev.resilience.rules.JdbcPattern;
import dev.resilience.rules.MethodPattern;
import dev.resilience.rules.Rule;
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
  private final Map<String, Map<Object, Place>> earlier = new HashMap<>();

  /** A comparison may cost the product of two lengths. Past this much work the search gives up. */
  private long allowance = 1_000_000_000;

  /** Takes the rules in file order. Returns the place of an earlier one that hides this, if any. */
  @Nullable Place hiderOf(Rule rule, Place place) {
    List<?> patterns = rule.patterns();
    Place hider = null;
    for (Object pattern : patterns) {
      hider = coverOf(pattern, rule.kind + key(pattern));
      hider = hider == null ? coverOf(pattern, rule.kind.toString()) : hider;
      if (hider == null) {
        break;
      }
    }
    boolean narrowedToClient = rule.kind != Rule.Kind.METHOD && !rule.method.isEmpty();
    if (rule.mode != Rule.Mode.SHADOW
        && rule.when == null
        && rule.except.all.isEmpty()
        && !narrowedToClient) {
      for (Object pattern : patterns) {
        remember(rule.kind + key(pattern), pattern, place);
      }
    }
    return hider;
  }

  private void remember(String key, Object pattern, Place place) {
    Map<Object, Place> patterns = earlier.get(key);
    if (patterns == null) {
      patterns = new LinkedHashMap<>(2);
      earlier.put(key, patterns);
    }
    if (patterns.size() < MOST_COMPARED) {
      patterns.put(pattern, place);
    }
  }

  private @Nullable Place coverOf(Object pattern, String key) {
    for (Map.Entry<Object, Place> other :
        earlier.getOrDefault(key, Collections.<Object, Place>emptyMap()).entrySet()) {
      allowance -= (long) length(other.getKey()) * length(pattern);
      if (allowance < 0) {
        return null;
      }
      if (covers(other.getKey(), pattern)) {
        return other.getValue();
      }
    }
    return null;
  }

  private static int length(Object pattern) {
    return pattern instanceof JdbcPattern
        ? ((JdbcPattern) pattern).length()
        : pattern.toString().length();
  }

  private static String key(Object pattern) {
    String exact =
        pattern instanceof HttpPattern
            ? ((HttpPattern) pattern).exactHost()
            : pattern instanceof MethodPattern ? ((MethodPattern) pattern).exactType() : null;
    return exact == null ? "" : " " + exact;
  }

  private static boolean covers(Object first, Object second) {
    if (first instanceof HttpPattern) {
      return ((HttpPattern) first).covers((HttpPattern) second);
    }
    if (first instanceof InboundPattern) {
      return ((InboundPattern) first).covers((InboundPattern) second);
    }
    if (first instanceof GrpcPattern) {
      return ((GrpcPattern) first).covers((GrpcPattern) second);
    }
    return first instanceof JdbcPattern
        ? ((JdbcPattern) first).covers((JdbcPattern) second)
        : ((MethodPattern) first).covers((MethodPattern) second);
  }
}
