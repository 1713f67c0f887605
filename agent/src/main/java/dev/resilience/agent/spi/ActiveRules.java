package dev.resilience.agent.spi;

import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.CallPattern;
import dev.resilience.rules.kind.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** The rules in force. Immutable, so whatever is derived from them can be cached by identity. */
public final class ActiveRules {
  public final List<ActiveRule> all;
  public final List<Path> fallbackJars;

  /** Whether any call can be cut short, so that the agent must know what a thread is blocked on. */
  public final boolean stopsCalls;

  /** Whether an application's method can be, so that the clients which it calls must be known. */
  public final boolean stopsMethods;

  /** Whether some policy may repeat an application's method, hide its failure or move it. */
  public final boolean takesOverMethods;

  /** Whether some policy has to know which transactions and connections a caller has. */
  public final boolean followsTransactions;

  /** Whether that is so even in an application that has no message consumers. */
  public final boolean followsTransactionsWithoutConsumers;

  private final Map<Class<?>, Object> derived = new ConcurrentHashMap<>();

  private final Map<Kind<?>, List<ActiveRule>> byKind = new HashMap<>();

  public ActiveRules(List<? extends ActiveRule> rules, List<Path> fallbackJars) {
    all = Collections.unmodifiableList(rules);
    for (ActiveRule active : all) {
      if (!byKind.containsKey(active.rule.kind)) {
        byKind.put(active.rule.kind, ofKind(all, active.rule.kind));
      }
    }
    this.fallbackJars = fallbackJars;
    boolean stops = false;
    boolean stopsCode = false;
    boolean takesOver = false;
    boolean consumersWait = false;
    boolean callsWait = false;
    for (ActiveRule active : all) {
      Rule rule = active.rule;
      stops |= active.stopsCalls();
      stopsCode |= active.stopsCalls() && rule.kind.isApplicationCode();
      if (rule.mode != Rule.Mode.OFF) {
        takesOver |= takesOverMethod(rule);
        consumersWait |= hasCallsWait(rule, true);
        callsWait |= hasCallsWait(rule, false);
      }
    }
    stopsCalls = stops;
    stopsMethods = stopsCode;
    takesOverMethods = takesOver;
    followsTransactions = takesOver || consumersWait;
    followsTransactionsWithoutConsumers = takesOver || callsWait;
  }

  /** The rules for one kind of call, in the order of the file. */
  public List<ActiveRule> of(Kind<?> kind) {
    return byKind.getOrDefault(kind, Collections.emptyList());
  }

  /**
   * Whether a rule of this kind exists, or a method's timeout may stop such a call. A client that
   * needs care after a stop has to be woven in both cases.
   */
  public boolean mayActOn(Kind<?> kind) {
    return stopsMethods || byKind.containsKey(kind);
  }

  /** The rules of this kind that select a call, in the order of the file. */
  public <P extends CallPattern> List<ActiveRule> matching(Kind<P> kind, Predicate<P> matchesCall) {
    List<ActiveRule> found = new ArrayList<>(2);
    for (ActiveRule active : of(kind)) {
      if (active.rule.selector.matches(kind, matchesCall)) {
        found.add(active);
      }
    }
    return found;
  }

  /** A client's index of these rules, built when it is first asked for. */
  public <T> T derive(Class<T> type, Function<ActiveRules, T> build) {
    Object known = derived.get(type);
    return type.cast(
        known != null ? known : derived.computeIfAbsent(type, key -> build.apply(this)));
  }

  private static List<ActiveRule> ofKind(List<ActiveRule> all, Kind<?> kind) {
    List<ActiveRule> found = new ArrayList<>();
    for (ActiveRule active : all) {
      if (active.rule.kind == kind) {
        found.add(active);
      }
    }
    return Collections.unmodifiableList(found);
  }

  /** Any of these policies may repeat a method, hide its failure or move it to another thread. */
  private static boolean takesOverMethod(Rule rule) {
    return rule.kind.isApplicationCode()
        && (rule.retry != null
            || rule.hedge != null
            || !rule.fallback.isEmpty()
            || rule.bulkhead != null
            || rule.rateLimiter != null);
  }

  private static boolean hasCallsWait(Rule rule, boolean forConsumers) {
    boolean mayReject =
        rule.circuitBreaker != null
            || rule.bulkhead != null
            || rule.rateLimiter != null
            || rule.shed != null
            || rule.mode == Rule.Mode.FORCED_OPEN;
    return mayReject && PatientCaller.waitLimitNanos(rule, forConsumers) > 0;
  }
}
