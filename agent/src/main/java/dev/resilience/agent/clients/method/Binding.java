package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.method.MethodSelectors.Match;
import dev.resilience.agent.guard.ActiveRule;
import dev.resilience.agent.guard.ActiveRules;
import dev.resilience.agent.guard.LastGood;
import dev.resilience.agent.guard.Routes;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one rules file means for one method, when called on one class. Immutable. */
final class Binding {
  /** Their proxies would commit half the work of a failed attempt, or cache a fallback. */
  private static final List<String> PROXIED =
      Arrays.asList(
          "Transactional", "TransactionAttribute", "Cacheable", "CachePut", "CacheResult");

  final Class<?> type;
  final Routes routes;
  final MethodOperation operation;

  /** Whether they are needed from the start, not just after a failure. It holds for any class. */
  final boolean needsArguments;

  final boolean keepsAnswers;

  Binding(Site site, MethodFallbacks fallbacks, Class<?> type, ActiveRules rules) {
    this.type = type;
    ClassShape receiver = ClassShape.of(type);
    ClassShape declaring = ClassShape.of(site.type());
    SortedMap<Integer, ActiveRule> matching = new TreeMap<>();
    String owner = site.className;
    for (Match match : MethodSelectors.of(rules).matches(receiver)) {
      if (match.covers(declaring, site.method)) {
        matching.put(match.selector.rule.position, match.selector.rule);
        owner = isGenerated(owner) ? match.named.name : owner;
      }
    }
    routes = new Routes(rules, new ArrayList<>(matching.values()), owner + "." + site.method.name);
    String proxied = matching.isEmpty() ? null : proxyAnnotation(receiver, site.method);
    operation = new MethodOperation(site, fallbacks, proxied != null, null);
    keepsAnswers =
        matching.values().stream()
            .anyMatch(
                active ->
                    active.rule.mode != Rule.Mode.SHADOW
                        && LastGood.settingsOf(active.rule) != null);
    needsArguments = operation.isAsync || anyNeedsArguments(rules, site.method);
    for (ActiveRule active : matching.values()) {
      for (String problem : problems(active.rule, site, proxied, fallbacks)) {
        site.rulebook.environment.events.warnOfNoEffect(
            active.rule, owner + "." + site.method.name + " " + problem);
      }
    }
  }

  private static boolean isGenerated(String className) {
    return className.contains("$Proxy") || className.contains("$$");
  }

  private static boolean anyNeedsArguments(ActiveRules rules, MethodShape method) {
    for (ActiveRule active : rules.method) {
      Rule rule = active.rule;
      boolean needs =
          LastGood.settingsOf(rule) != null
              || !rule.failures.failedResults.isEmpty()
              || rule.inject != null
              || (rule.bulkhead != null && rule.bulkhead.threadPool != null);
      if (needs && rule.method.stream().anyMatch(pattern -> pattern.matchesName(method.name))) {
        return true;
      }
    }
    return false;
  }

  private static @Nullable String proxyAnnotation(ClassShape receiver, MethodShape method) {
    List<String> annotations = new ArrayList<>(method.annotations);
    for (ClassShape type : receiver.hierarchy()) {
      if (!type.isJdk() && method.isInheritable()) {
        annotations.addAll(type.annotations());
        type.methods().stream()
            .filter(method::overrides)
            .forEach(declared -> annotations.addAll(declared.annotations));
      }
    }
    for (String annotation : annotations) {
      String simpleName =
          annotation.substring(
              Math.max(annotation.lastIndexOf('.'), annotation.lastIndexOf('$')) + 1);
      if (PROXIED.contains(simpleName)) {
        return simpleName;
      }
    }
    return null;
  }

  private List<String> problems(
      Rule rule, Site site, @Nullable String proxied, MethodFallbacks fallbacks) {
    List<String> problems = new ArrayList<>();
    boolean waits =
        rule.retry != null
            || (rule.rateLimiter != null && !rule.rateLimiter.timeoutDuration.isZero());
    if (MethodOperation.runsInsideLock(site.method) && (rule.bulkhead != null || waits)) {
      problems.add(
          "is synchronized, and its guard runs inside the lock, so the bulkhead, its thread pool and all waiting are left off; name its caller instead");
    }
    boolean pooled = rule.bulkhead != null && rule.bulkhead.threadPool != null;
    if (proxied != null && (rule.retry != null || !rule.fallback.isEmpty() || pooled)) {
      problems.add(
          "is @"
              + proxied
              + ", whose proxy would commit half the work or cache a fallback, so retry, fallback and a thread pool are left off; name its caller instead");
    } else if (proxied == null) {
      problems.addAll(fallbacks.problems(rule, type));
    }
    return problems;
  }
}
