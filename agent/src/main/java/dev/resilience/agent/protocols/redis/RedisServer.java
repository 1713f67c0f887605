package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Routes;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.RedisKind;
import dev.resilience.rules.kind.RedisPattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The rules that may select one server's commands. A connection keeps it until the next reload. */
public final class RedisServer {
  public final String host;
  public final int port;
  private final ActiveRules rules;
  private final String target;
  private final Candidate[] candidates;
  private final Matches none;
  private final Routes connecting;
  private final boolean looksAtKeys;

  /** One rule, with those of its patterns that name this server. */
  private final class Candidate {
    final ActiveRule active;
    final List<RedisPattern> patterns;
    final List<RedisPattern> except;
    final boolean isWholeServer;

    Candidate(ActiveRule active) {
      this.active = active;
      patterns = forThisServer(active.rule.selector.patterns(Kinds.REDIS));
      except = forThisServer(active.rule.selector.except(Kinds.REDIS));
      isWholeServer = except.isEmpty() && patterns.stream().anyMatch(RedisPattern::isWholeServer);
    }

    boolean mayMatch() {
      return !patterns.isEmpty() && except.stream().noneMatch(RedisPattern::isWholeServer);
    }

    boolean matches(String command, @Nullable String key) {
      return isWholeServer || (any(patterns, command, key) && !any(except, command, key));
    }

    /** Whether no later rule is asked about a command that this one matches. */
    boolean isLast() {
      return active.rule.when == null && active.rule.mode != Rule.Mode.SHADOW;
    }
  }

  /** The rules that a command has matched so far. These form a tree that grows as it is used. */
  private final class Matches {
    final Routes routes;

    /** Threads race to fill it, with equal values. */
    final @Nullable Matches[] next = new Matches[candidates.length];

    Matches(List<ActiveRule> matching) {
      routes = new Routes(rules, matching, target);
    }

    Matches and(int candidate) {
      Matches known = next[candidate];
      if (known == null) {
        List<ActiveRule> more = new ArrayList<>(routes.matching);
        more.add(candidates[candidate].active);
        known = new Matches(more);
        next[candidate] = known;
      }
      return known;
    }
  }

  public RedisServer(ActiveRules rules, String host, int port) {
    this.rules = rules;
    this.host = host;
    this.port = port;
    boolean needsBrackets = host.indexOf(':') >= 0 && !host.startsWith("[");
    target = (needsBrackets ? "[" + host + "]" : host).toLowerCase(Locale.ROOT) + ":" + port;
    List<Candidate> found = new ArrayList<>();
    List<ActiveRule> forConnecting = new ArrayList<>();
    for (ActiveRule active : rules.of(Kinds.REDIS)) {
      Candidate candidate = new Candidate(active);
      if (candidate.mayMatch()) {
        found.add(candidate);
        if (candidate.isWholeServer || active.rule.mode != Rule.Mode.OFF) {
          forConnecting.add(active);
        }
        if (candidate.isWholeServer && candidate.isLast()) {
          break;
        }
      }
    }
    candidates = found.toArray(new Candidate[0]);
    looksAtKeys = found.stream().anyMatch(candidate -> !candidate.isWholeServer);
    none = new Matches(Collections.emptyList());
    connecting = new Routes(rules, forConnecting, target);
  }

  /** Returns the same server under the rules in force. */
  public RedisServer under(ActiveRules current) {
    return current == rules ? this : new RedisServer(current, host, port);
  }

  public Route route(RedisRequest request) {
    // Where each rule takes all of the server, each command has the same rules as a connect.
    return (looksAtKeys ? matching(request.command().name, request.key()) : connecting).route();
  }

  /** A connect has no command, so it takes the route of the first rule that names the server. */
  public Route routeOfConnecting() {
    return connecting.route();
  }

  /** Whether connects are to be put off, since the circuit of their route is not closed. */
  public boolean postponesConnects() {
    GuardView guard = routeOfConnecting().guard;
    return guard != null && !guard.isCircuitClosed();
  }

  /**
   * Whether a connect that has failed is put off in place of failing its caller. That lets a read
   * be answered as a cache miss, and keeps one rule's timeout from failing the commands of another.
   */
  public boolean postponesConnectAfter(Throwable failure) {
    if (looksAtKeys && failure instanceof TimedOut) {
      return true;
    }
    for (Candidate candidate : candidates) {
      Rule rule = candidate.active.rule;
      if (!rule.fallback.isEmpty() && rule.mode != Rule.Mode.OFF && rule.mode != Rule.Mode.SHADOW) {
        return true;
      }
    }
    return false;
  }

  /** Whether some read of the key is answered as a miss in an outage. */
  boolean isCacheKey(String key) {
    for (String read : RedisKind.CACHE_READS) {
      GuardView guard = matching(read, key).route().guard;
      if (guard != null && CacheMisses.areGivenBy(guard)) {
        return true;
      }
    }
    return false;
  }

  Routes matching(String command, @Nullable String key) {
    Matches found = none;
    for (int i = 0; i < candidates.length; i++) {
      if (candidates[i].matches(command, key)) {
        found = found.and(i);
        if (candidates[i].isLast()) {
          break;
        }
      }
    }
    return found.routes;
  }

  private List<RedisPattern> forThisServer(List<RedisPattern> patterns) {
    List<RedisPattern> found = new ArrayList<>(patterns);
    found.removeIf(pattern -> !pattern.matchesServer(host, port));
    return found;
  }

  private static boolean any(List<RedisPattern> patterns, String command, @Nullable String key) {
    for (int i = 0; i < patterns.size(); i++) {
      if (patterns.get(i).matchesCommand(command, key)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return target;
  }
}
