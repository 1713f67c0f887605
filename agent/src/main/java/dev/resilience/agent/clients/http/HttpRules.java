package dev.resilience.agent.clients.http;

import dev.resilience.agent.clients.ApiNames;
import dev.resilience.agent.guard.ActiveRule;
import dev.resilience.agent.guard.ActiveRules;
import dev.resilience.rules.HttpPattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The {@code http} rules, indexed by host so that a request meets only those that could match. */
final class HttpRules {
  private final Map<String, List<ActiveRule>> byHost = new HashMap<>();
  private final List<ActiveRule> anyHost = new ArrayList<>();

  HttpRules(ActiveRules rules) {
    for (ActiveRule active : rules.http) {
      for (HttpPattern pattern : active.rule.http) {
        String host = pattern.exactHost();
        (host == null ? anyHost : byHost.computeIfAbsent(host, key -> new ArrayList<>()))
            .add(active);
      }
    }
  }

  /** In the order of the file. */
  List<ActiveRule> matching(RequestLine request, ApiNames client) {
    SortedMap<Integer, ActiveRule> found = new TreeMap<>();
    collect(byHost.getOrDefault(request.host, Collections.emptyList()), request, client, found);
    collect(anyHost, request, client, found);
    return new ArrayList<>(found.values());
  }

  private static void collect(
      List<ActiveRule> candidates,
      RequestLine request,
      ApiNames client,
      Map<Integer, ActiveRule> found) {
    for (ActiveRule active : candidates) {
      for (HttpPattern pattern : active.rule.http) {
        if (request.matches(pattern) && client.areCoveredBy(active.rule)) {
          found.put(active.position, active);
        }
      }
    }
  }
}
