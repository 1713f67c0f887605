package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.protocols.http.Repeats;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.LimitsView;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.HttpPattern;
import dev.resilience.rules.kind.Kinds;
import java.io.IOException;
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

  private final ActiveRule active;
  private final Events events;

  private QueueRule(ActiveRule active, FallbackSettings.Queue settings, Events events) {
    this.active = active;
    this.events = events;
    this.rule = active.rule;
    this.settings = settings;
  }

  /** Groups the queues by directory. Each list is in the order of the file. */
  static Map<Path, List<QueueRule>> byDirectory(ActiveRules rules, Events events) {
    Map<Path, List<QueueRule>> found = new LinkedHashMap<>();
    for (ActiveRule active : rules.of(Kinds.HTTP)) {
      for (FallbackSettings fallback : active.rule.fallback) {
        if (fallback instanceof FallbackSettings.Queue) {
          FallbackSettings.Queue queue = (FallbackSettings.Queue) fallback;
          found
              .computeIfAbsent(
                  queue.directory.toAbsolutePath().normalize(), key -> new ArrayList<>())
              .add(new QueueRule(active, queue, events));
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
        .filter(candidate -> candidate.namesHostOf(request))
        .min(
            Comparator.comparingInt(
                candidate ->
                    candidate.rule.name.equals(request.rule)
                        ? 0
                        : request.matches(candidate.rule) ? 1 : 2))
        .orElse(null);
  }

  /** Whether this rule enforces, and no rule above it has shut the target off. */
  boolean mayDeliver(StoredRequest request, ActiveRules rules) {
    for (ActiveRule above : rules.of(Kinds.HTTP)) {
      Rule first = above.rule;
      if (first.name.equals(rule.name)) {
        break;
      }
      if (first.mode != Rule.Mode.SHADOW && first.when == null && request.matches(first)) {
        return first.mode == Rule.Mode.ENFORCE && rule.mode == Rule.Mode.ENFORCE;
      }
    }
    return rule.mode == Rule.Mode.ENFORCE;
  }

  /** The limits that the rule's direct calls to this target have; null if it has none. */
  @Nullable LimitsView limits(StoredRequest request) {
    return rule.rateLimiter == null && rule.bulkhead == null
        ? null
        : active.guardFor(request.target()).limits();
  }

  /** How many calls the rule lets run at once. */
  int maxConcurrentCalls(StoredRequest request) {
    LimitsView limits = limits(request);
    return limits == null ? Integer.MAX_VALUE : limits.maxConcurrentCalls();
  }

  /**
   * Whether the request may be sent while an earlier try of it could still be running. Release
   * 0.1.0 marked every PUT and DELETE as safe to repeat, so for those the mark alone is not enough.
   */
  boolean toleratesLateArrival(StoredRequest request) {
    boolean declared = rule.retry != null && rule.retry.idempotent;
    return request.safeToRepeat
        && (!Repeats.isIdempotent(request.method)
            || Repeats.toleratesLateArrival(request.method, request.headers::first, declared));
  }

  /** Logs news of the queue under the rule's name. */
  void log(Level level, String message) {
    events.emit(Event.of(level, "queue", rule, "queue " + message));
  }

  void setAside(Entry entry, Entry.State state, String why) throws IOException {
    log(Level.ERROR, "set aside " + entry.moveTo(state).file + ": " + why);
  }

  private boolean namesHostOf(StoredRequest request) {
    return request.matches(rule)
        || rule.selector.patterns(Kinds.HTTP).stream()
            .map(HttpPattern::exactHost)
            .anyMatch(host -> request.host.equals(host) || request.host.equals("[" + host + "]"));
  }
}
