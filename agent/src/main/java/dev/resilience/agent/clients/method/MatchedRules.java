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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one rules file means for one method, when called on one class. It is immutable. */
final class MatchedRules {
  final Class<?> type;
  final Routes routes;

  /** Whether the arguments are needed from the start, not just after a failure, on any class. */
  final boolean needsArguments;

  /** Whether a wildcard has left the method out, and an enforcing rule must spare what it calls. */
  final boolean givesBack;

  /**
   * Whether the method gives a stream of RxJava's that only a wildcard has selected. It may be one
   * of rare events, so the wait for its first element is neither timed out nor slow.
   */
  final boolean mayStayQuiet;

  /** Whether any of the rules is not in shadow mode. */
  final boolean isEnforced;

  private final GuardedMethod guarded;
  private final MethodOperation shared;
  private final boolean isProxied;
  private final boolean keepsAnswers;
  private final boolean hasPool;

  MatchedRules(GuardedMethod guarded, Class<?> type, ActiveRules rules) {
    Site site = guarded.site;
    boolean leftOut = false;
    this.guarded = guarded;
    this.type = type;
    ClassShape receiver = ClassShape.of(type);
    ClassShape declaring = ClassShape.of(guarded.declaring);
    SortedMap<Integer, ActiveRule> matching = new TreeMap<>();
    Set<Integer> exact = new HashSet<>();
    String owner = site.className;
    for (Match match : MethodSelectors.of(rules).matches(receiver)) {
      leftOut |=
          match.selector.rule.rule.mode != Rule.Mode.SHADOW
              && match.leavesOut(declaring, site.method);
      if (match.covers(declaring, site.method)) {
        matching.put(match.selector.rule.position, match.selector.rule);
        if (match.selector.pattern.hasExactName()) {
          exact.add(match.selector.rule.position);
        }
        owner = ClassShape.isGenerated(owner) ? match.named.name : owner;
      }
    }
    givesBack = leftOut;
    routes =
        new Routes(rules, new ArrayList<>(matching.values()), owner + "." + site.method.sourceName);
    isEnforced = anyEnforces(any -> true);
    PublisherType publisher = PublisherType.of(site.method);
    mayStayQuiet =
        publisher != null
            && publisher.mayCarryEvents
            && matching.values().stream()
                .filter(active -> active.rule.mode != Rule.Mode.SHADOW || !isEnforced)
                .noneMatch(active -> exact.contains(active.position));
    String proxied = matching.isEmpty() ? null : ProxyAnnotations.find(receiver, site.method);
    isProxied = proxied != null;
    shared = new MethodOperation(guarded, isProxied, null, false);
    keepsAnswers = anyEnforces(rule -> LastGood.settingsOf(rule) != null);
    hasPool = anyEnforces(MatchedRules::hasPool);
    guarded.hasPool = hasPool;
    needsArguments =
        guarded.returnsFuture || guarded.returnsOwnFuture || anyNeedsArguments(rules, site.method);
    for (ActiveRule active : matching.values()) {
      for (String problem : problems(active.rule, proxied)) {
        guarded.events.warnOfNoEffect(
            active.rule, owner + "." + site.method.sourceName + " " + problem);
      }
    }
  }

  /** The key is taken before the body runs, since that may change its arguments. */
  MethodOperation operation(@Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (arguments == null || (!keepsAnswers && !hasPool)) {
      return shared;
    }
    return new MethodOperation(
        guarded,
        isProxied,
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

  private List<String> problems(Rule rule, @Nullable String proxied) {
    List<String> problems = new ArrayList<>();
    if (guarded.unfollowedResult != null) {
      problems.add(guarded.unfollowedResult);
    }
    if (mayStayQuiet && rule.timeout != null) {
      problems.add(
          "returns a stream that may be quiet for long, so a wildcard gives it no timeout; name it in full to limit the wait for its first element");
    }
    String ownFuture =
        guarded.returnsOwnFuture ? NotFollowed.leftOffOwnFuture(rule, guarded.site.method) : null;
    if (ownFuture != null) {
      problems.add(ownFuture);
    }
    String badThrow =
        rule.throwClass == null ? null : guarded.failures.problemWith(rule.throwClass);
    if (badThrow != null) {
      problems.add(badThrow);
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
    return problems;
  }
}
