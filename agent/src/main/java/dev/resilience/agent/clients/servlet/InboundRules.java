package dev.resilience.agent.clients.servlet;

import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Route;
import dev.resilience.rules.kind.InboundPattern;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@code inbound} rules in a tree of path segments, so that a request meets only those that
 * could match it, however many there are.
 */
final class InboundRules {
  /** A node is filled once, and then only read. */
  private static final class Node {
    final Map<String, Node> children = new HashMap<>(2);
    final List<ActiveRule> rules = new ArrayList<>(0);
  }

  private final Node root = new Node();

  InboundRules(ActiveRules rules) {
    for (ActiveRule active : rules.of(Kinds.INBOUND)) {
      for (InboundPattern pattern : active.rule.selector.patterns(Kinds.INBOUND)) {
        Node node = root;
        for (String segment : pattern.pathPrefix()) {
          node = node.children.computeIfAbsent(segment, absent -> new Node());
        }
        if (node.rules.isEmpty() || node.rules.get(node.rules.size() - 1) != active) {
          node.rules.add(active);
        }
      }
    }
  }

  Route route(String method, String path, Function<String, @Nullable String> headers) {
    SortedMap<Integer, ActiveRule> found = new TreeMap<>();
    int at = 1;
    for (Node node = root; node != null; ) {
      for (ActiveRule active : node.rules) {
        if (firstMatch(active.rule.selector.patterns(Kinds.INBOUND), method, path) != null
            && firstMatch(active.rule.selector.except(Kinds.INBOUND), method, path) == null) {
          found.put(active.position, active);
        }
      }
      int slash = path.indexOf('/', at);
      int end = slash < 0 ? path.length() : slash;
      node = at < end ? node.children.get(path.substring(at, end)) : null;
      at = end + 1;
    }
    return Route.of(
        new ArrayList<>(found.values()),
        active ->
            String.valueOf(firstMatch(active.rule.selector.patterns(Kinds.INBOUND), method, path)),
        headers,
        null);
  }

  private static @Nullable InboundPattern firstMatch(
      List<InboundPattern> patterns, String method, String path) {
    for (InboundPattern pattern : patterns) {
      if (pattern.matches(method, path)) {
        return pattern;
      }
    }
    return null;
  }
}
