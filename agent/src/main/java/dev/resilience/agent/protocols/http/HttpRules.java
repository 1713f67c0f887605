package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Routes;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.HttpPattern;
import dev.resilience.rules.kind.Kinds;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code http} rules in a tree of host labels, port and path segments, so that a request meets
 * only those that could match it, however many there are.
 */
final class HttpRules {
  private static final int ANY_PORT = -1;
  private static final int RECENT_SERVERS = 64;

  /** A longer path is not remembered, which bounds the memory. */
  private static final int LONGEST_PATH = 256;

  /** A node is filled once, and then only read. */
  private static final class Node {
    final Map<Object, Node> children = new HashMap<>(2);
    final List<Map.Entry<HttpPattern, ActiveRule>> patterns = new ArrayList<>(0);

    Node child(Object key) {
      return children.computeIfAbsent(key, absent -> new Node());
    }
  }

  /** The rules that have matched one request to a server, and the route that they give. */
  static final class Match {
    final List<ActiveRule> rules;

    /** The line has no query, which may be long or hold a secret. */
    private final RequestLine line;

    private final ApiNames client;
    private final String target;

    /** It is null if a rule has a condition, which each request has to meet anew. */
    private final @Nullable Routes routes;

    private Match(ActiveRules all, List<ActiveRule> rules, RequestLine line, ApiNames client) {
      this.rules = rules;
      this.line = new RequestLine(line.method, line.scheme, line.host, line.port, line.path, null);
      this.client = client;
      target = line.target();
      boolean isConditional = rules.stream().anyMatch(active -> active.rule.when != null);
      routes = isConditional ? null : new Routes(all, rules, target);
    }

    Route route(TypedRequest<?> request) {
      return routes != null
          ? routes.route()
          : Route.of(rules, target, name -> request.headers().first(name), request.caller);
    }
  }

  private final ActiveRules all;

  /** The latest match for each of some servers. Threads race to store equally valid ones. */
  private final @Nullable Match[] recent = new Match[RECENT_SERVERS];

  private final Node byHostSuffix = new Node();

  private final int longestSuffix;

  HttpRules(ActiveRules rules) {
    all = rules;
    int longest = 0;
    for (ActiveRule active : rules.of(Kinds.HTTP)) {
      for (HttpPattern pattern : active.rule.selector.patterns(Kinds.HTTP)) {
        longest = Math.max(longest, pattern.hostSuffix().length());
        Node node = byHostSuffix.child(pattern.hostSuffix()).child(pattern.port());
        for (String segment : pattern.pathPrefix()) {
          node = node.child(segment);
        }
        node.patterns.add(new AbstractMap.SimpleImmutableEntry<>(pattern, active));
      }
    }
    longestSuffix = longest;
  }

  /**
   * A request like its server's last one is not matched again. One that differs but meets the same
   * rules still shares its route.
   */
  @SuppressWarnings("ReferenceEquality")
  Match match(RequestLine line, ApiNames client) {
    int slot = (line.host.hashCode() + line.port) & (RECENT_SERVERS - 1);
    Match last = recent[slot];
    if (last != null && (last.line.port != line.port || !last.line.host.equals(line.host))) {
      last = null;
    }
    if (last != null
        && last.client == client
        && last.line.path.equals(line.path)
        && last.line.method.equals(line.method)
        && last.line.scheme.equals(line.scheme)) {
      return last;
    }
    List<ActiveRule> rules = matching(line, client);
    if (last != null && last.rules.equals(rules)) {
      return last;
    }
    Match match = new Match(all, rules, line, client);
    if (line.path.length() <= LONGEST_PATH) {
      recent[slot] = match;
    }
    return match;
  }

  /** Returns the rules that match, in the order of the file. */
  List<ActiveRule> matching(RequestLine request, ApiNames client) {
    List<ActiveRule> found = new ArrayList<>(2);
    String host = request.host;
    for (int from = 0; from <= host.length(); from = afterLabel(host, from)) {
      Node ports =
          host.length() - from > longestSuffix
              ? null
              : byHostSuffix.children.get(host.substring(from));
      if (ports != null) {
        descend(ports.children.get(request.port), request, client, found);
        descend(ports.children.get(ANY_PORT), request, client, found);
      }
    }
    found.sort(Comparator.comparingInt(active -> active.position));
    return found;
  }

  /** After the last label comes the empty suffix, and after that nothing. */
  private static int afterLabel(String host, int from) {
    int dot = host.indexOf('.', from);
    return dot >= 0 ? dot + 1 : Math.max(host.length(), from + 1);
  }

  private static boolean isExcepted(RequestLine request, Rule rule) {
    List<HttpPattern> except = rule.selector.except(Kinds.HTTP);
    return !except.isEmpty() && except.stream().anyMatch(request::matches);
  }

  private static void descend(
      @Nullable Node top, RequestLine request, ApiNames client, List<ActiveRule> found) {
    String path = request.path;
    int at = 0;
    for (Node node = top; node != null; ) {
      for (Map.Entry<HttpPattern, ActiveRule> candidate : node.patterns) {
        Rule rule = candidate.getValue().rule;
        if (request.matches(candidate.getKey())
            && client.areCoveredBy(rule)
            && !isExcepted(request, rule)
            && !found.contains(candidate.getValue())) {
          found.add(candidate.getValue());
        }
      }
      if (node.children.isEmpty()) {
        return;
      }
      while (path.startsWith("/", at)) {
        at++;
      }
      int end = path.indexOf('/', at) < 0 ? path.length() : path.indexOf('/', at);
      node = node.children.get(path.substring(at, end));
      at = end;
    }
  }
}
