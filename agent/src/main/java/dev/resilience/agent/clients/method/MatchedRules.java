package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.method.fallback.CallKey;
import dev.resilience.agent.clients.method.objects.HeldLocks;
import dev.resilience.agent.clients.method.select.GivingBack;
import dev.resilience.agent.clients.method.select.Match;
import dev.resilience.agent.clients.method.select.MethodSelectors;
import dev.resilience.agent.clients.method.select.NotFollowed;
import dev.resilience.agent.clients.method.select.ProxyAnnotations;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Routes;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one rules file means for one method, when called on one class. It is immutable. */
public final class MatchedRules {
  final GuardedMethod guarded;
  final Class<?> type;
  final Routes routes;

  /** Whether any rule names the method. */
  public final boolean isSelected;

  /** Whether the arguments are needed from the start, not just after a failure, on any class. */
  final boolean needsArguments;

  /** Whether a wildcard has left the method out, and an enforcing rule must spare what it calls. */
  public final boolean givesBack;

  /**
   * Whether the method gives a stream of RxJava's that only a wildcard has selected. It may be one
   * of rare events, so the wait for its first element is neither timed out nor slow.
   */
  public final boolean mayStayQuiet;

  /** Whether any of the rules is not in shadow mode. */
  public final boolean isEnforced;

  /**
   * Whether a proxy around the method has a transaction or a cache. See {@link ProxyAnnotations}.
   */
  final boolean isProxied;

  final boolean hasPool;
  private final boolean keepsAnswers;
  private final MethodOperation shared;

  MatchedRules(GuardedMethod guarded, Class<?> type, ActiveRules rules) {
    Site site = guarded.site;
    boolean leftOut = false;
    this.guarded = guarded;
    this.type = type;
    ClassShape receiver = ClassShape.of(type);
    ClassShape declaring = ClassShape.of(guarded.declaring);
    SortedMap<Integer, ActiveRule> matching = new TreeMap<>();
    boolean isNamedInFull = false;
    boolean isEnforcedInFull = false;
    String owner = site.className;
    for (Match match : MethodSelectors.of(rules).matches(receiver)) {
      boolean enforces = match.active.rule.mode != Rule.Mode.SHADOW;
      leftOut |= enforces && match.leavesOut(declaring, site.method);
      if (match.covers(declaring, site.method)) {
        matching.put(match.active.position, match.active);
        isNamedInFull |= match.pattern.hasExactName();
        isEnforcedInFull |= enforces && match.pattern.hasExactName();
        owner = ClassShape.isGenerated(owner) ? match.named.name : owner;
      }
    }
    givesBack = leftOut;
    String target = owner + "." + site.method.sourceName;
    routes = new Routes(rules, new ArrayList<>(matching.values()), target);
    isSelected = !matching.isEmpty();
    isEnforced = anyEnforces(any -> true);
    PublisherType publisher = PublisherType.of(site.method);
    mayStayQuiet =
        publisher != null
            && publisher.mayCarryEvents
            && !(isEnforced ? isEnforcedInFull : isNamedInFull);
    String proxied = isSelected ? ProxyAnnotations.find(receiver, site.method) : null;
    isProxied = proxied != null;
    keepsAnswers = anyEnforces(rule -> LastGood.settingsOf(rule) != null);
    hasPool = anyEnforces(MatchedRules::hasPool);
    shared = new MethodOperation(this, null, false);
    needsArguments =
        guarded.returnsFuture || guarded.returnsOwnFuture || anyNeedsArguments(rules, site.method);
    for (ActiveRule active : matching.values()) {
      for (String problem : problems(active.rule, proxied)) {
        guarded.environment.events.warnOfNoEffect(active.rule, target + " " + problem);
      }
    }
  }

  /** The key is taken before the body runs, since that may change its arguments. */
  MethodOperation operation(@Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (arguments == null || (!keepsAnswers && !hasPool)) {
      return shared;
    }
    return new MethodOperation(
        this,
        keepsAnswers ? CallKey.of(receiver, arguments) : null,
        hasPool && HeldLocks.areNear(guarded.declaring, receiver, arguments));
  }

  private boolean anyEnforces(Predicate<Rule> setting) {
    return routes.matching.stream()
        .anyMatch(active -> active.rule.mode != Rule.Mode.SHADOW && setting.test(active.rule));
  }

  private static boolean hasPool(Rule rule) {
    return rule.bulkhead != null && rule.bulkhead.threadPool != null;
  }

  private static boolean anyNeedsArguments(ActiveRules rules, MethodShape method) {
    for (ActiveRule active : rules.of(Kinds.METHOD)) {
      Rule rule = active.rule;
      boolean needs =
          LastGood.settingsOf(rule) != null
              || !rule.failures.failedResults.isEmpty()
              || rule.inject != null
              || hasPool(rule);
      if (needs
          && rule.selector.patterns(Kinds.METHOD).stream()
              .anyMatch(pattern -> Match.isNamed(pattern, method))) {
        return true;
      }
    }
    return false;
  }

  private List<@Nullable String> problems(Rule rule, @Nullable String proxied) {
    List<@Nullable String> problems = new ArrayList<>();
    problems.add(guarded.unfollowedResult);
    if (mayStayQuiet && rule.timeout != null) {
      problems.add(
          "returns a stream that may be quiet for long, so a wildcard gives it no timeout; name it in full to limit the wait for its first element");
    }
    if (guarded.returnsOwnFuture) {
      problems.add(NotFollowed.leftOffOwnFuture(rule, guarded.site.method));
    }
    if (rule.throwClass != null) {
      problems.add(guarded.failures.problemWith(rule.throwClass));
    }
    boolean waits =
        rule.retry != null
            || (rule.rateLimiter != null && !rule.rateLimiter.timeoutDuration.isZero());
    if (guarded.runsInsideLock && (rule.bulkhead != null || waits)) {
      problems.add(
          "is synchronized, and its guard runs inside the lock, so the bulkhead, its thread pool and all waiting are left off; name its caller instead");
    }
    if (hasPool(rule) && GivingBack.isOwedAfter(guarded.site.method)) {
      problems.add(
          "takes a lock or a permit for its caller, so it does not run on the thread pool");
    }
    if (proxied != null && (rule.retry != null || !rule.fallback.isEmpty() || hasPool(rule))) {
      problems.add(
          "is @"
              + proxied
              + ", whose proxy would commit half the work or cache a fallback, so retry, fallback and a thread pool are left off; name its caller instead");
    } else if (proxied == null) {
      problems.addAll(guarded.fallbacks.problems(rule, type));
    }
    problems.removeAll(Collections.singleton(null));
    return problems;
  }
}
