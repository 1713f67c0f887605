package dev.resilience.agent.clients.http.queue;

import dev.resilience.agent.guard.ActiveRule;
import dev.resilience.agent.guard.ActiveRules;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.HttpPattern;
import dev.resilience.rules.Rule;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A rule with one of its {@code queue} entries. */
final class QueueRule {
  final Rule rule;
  final FallbackSettings.Queue settings;

  private QueueRule(Rule rule, FallbackSettings.Queue settings) {
    this.rule = rule;
    this.settings = settings;
  }

  /** By directory, each list in the order of the file. */
  static Map<Path, List<QueueRule>> byDirectory(ActiveRules rules) {
    Map<Path, List<QueueRule>> found = new LinkedHashMap<>();
    for (ActiveRule active : rules.http) {
      for (FallbackSettings fallback : active.rule.fallback) {
        if (fallback instanceof FallbackSettings.Queue) {
          FallbackSettings.Queue queue = (FallbackSettings.Queue) fallback;
          found
              .computeIfAbsent(
                  queue.directory.toAbsolutePath().normalize(), key -> new ArrayList<>())
              .add(new QueueRule(active.rule, queue));
        }
      }
    }
    return found;
  }

  /**
   * The rule that answers for a stored request. Its own may have been renamed or narrowed since the
   * 202; but nothing goes to a host that no rule of the directory names.
   */
  static @Nullable QueueRule inChargeOf(StoredRequest request, List<QueueRule> candidates) {
    return candidates.stream()
        .filter(
            candidate ->
                candidate.rule.http.stream().anyMatch(pattern -> namesHost(pattern, request)))
        .min(
            Comparator.comparingInt(
                candidate ->
                    candidate.rule.name.equals(request.rule)
                        ? 0
                        : matches(candidate.rule, request) ? 1 : 2))
        .orElse(null);
  }

  /** Not unless it enforces, nor where a rule above it has shut the target off. */
  boolean mayDeliver(StoredRequest request, ActiveRules rules) {
    for (ActiveRule active : rules.http) {
      Rule first = active.rule;
      if (first.name.equals(rule.name)) {
        break;
      }
      if (first.mode != Rule.Mode.SHADOW && first.when == null && matches(first, request)) {
        return first.mode == Rule.Mode.ENFORCE && rule.mode == Rule.Mode.ENFORCE;
      }
    }
    return rule.mode == Rule.Mode.ENFORCE;
  }

  private static boolean namesHost(HttpPattern pattern, StoredRequest request) {
    String host = pattern.exactHost();
    return matches(pattern, request)
        || (host != null && (host.equals(request.host) || request.host.equals("[" + host + "]")));
  }

  private static boolean matches(Rule rule, StoredRequest request) {
    return rule.http.stream().anyMatch(pattern -> matches(pattern, request));
  }

  private static boolean matches(HttpPattern pattern, StoredRequest request) {
    return pattern.matches(
        request.method, request.scheme, request.host, request.port, request.path());
  }
}
