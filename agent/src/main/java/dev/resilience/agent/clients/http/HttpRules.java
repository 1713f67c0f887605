package dev.resilience.agent.clients.http;

import dev.resilience.agent.clients.ApiNames;
import dev.resilience.agent.guard.ActiveRule;
import dev.resilience.agent.guard.ActiveRules;
import dev.resilience.rules.HttpPattern;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@code http} rules in a tree of host labels, port and path segments, so that a request meets
 * only those that could match it, however many there are.
 */
final class HttpRules {
  private static final int ANY_PORT = -1;

  /** Is filled once, and then only read. */
  private static final class Node {
    final Map<Object, Node> children = new HashMap<>(2);
    final List<Map.Entry<HttpPattern, ActiveRule>> patterns = new ArrayList<>(0);

    Node child(Object key) {
      return children.computeIfAbsent(key, absent -> new Node());
    }
  }

  private final Node byHostSuffix = new Node();

  HttpRules(ActiveRules rules) {
    for (ActiveRule active : rules.http) {
      for (HttpPattern pattern : active.rule.http) {
        Node node = byHostSuffix.child(pattern.hostSuffix()).child(pattern.port());
        for (String segment : pattern.pathPrefix()) {
          node = node.child(segment);
        }
        node.patterns.add(new AbstractMap.SimpleImmutableEntry<>(pattern, active));
      }
    }
  }

  /** In the order of the file. */
  List<ActiveRule> matching(RequestLine request, ApiNames client) {
    SortedMap<Integer, ActiveRule> found = new TreeMap<>();
    for (String suffix = request.host;
        ;
        suffix = suffix.indexOf('.') < 0 ? "" : suffix.substring(suffix.indexOf('.') + 1)) {
      Node host = byHostSuffix.children.get(suffix);
      if (host != null) {
        descend(host.children.get(request.port), request, client, found);
        descend(host.children.get(ANY_PORT), request, client, found);
      }
      if (suffix.isEmpty()) {
        return new ArrayList<>(found.values());
      }
    }
  }

  private static void descend(
      @Nullable Node top, RequestLine request, ApiNames client, Map<Integer, ActiveRule> found) {
    String path = request.path;
    int at = 0;
    for (Node node = top; node != null; ) {
      for (Map.Entry<HttpPattern, ActiveRule> candidate : node.patterns) {
        if (request.matches(candidate.getKey()) && client.areCoveredBy(candidate.getValue().rule)) {
          found.put(candidate.getValue().position, candidate.getValue());
        }
      }
      while (path.startsWith("/", at)) {
        at++;
      }
      int end = path.indexOf('/', at) < 0 ? path.length() : path.indexOf('/', at);
      node = node.children.isEmpty() ? null : node.children.get(path.substring(at, end));
      at = end;
    }
  }
}
