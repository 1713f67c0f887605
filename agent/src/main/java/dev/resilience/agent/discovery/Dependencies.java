package dev.resilience.agent.discovery;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.peers.Coverage;
import dev.resilience.agent.peers.Peer;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.peers.Protocols;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists what the JVM talks to, in the order of the targets, with the rule that covers each. */
public final class Dependencies {
  private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[.+]|[^:]+):\\d+");

  private Dependencies() {}

  /** Also asks the operating system for the connections that are open now. */
  public static List<Dependency> all(Rulebook rulebook) {
    return join(rulebook, Peers.ALL.countOpenConnections());
  }

  /**
   * Returns those that no rule guards. It reads no file, and leaves their open connections at 0.
   */
  public static List<Dependency> unguarded(Rulebook rulebook) {
    List<Dependency> found = join(rulebook, Collections.emptyMap());
    found.removeIf(dependency -> dependency.rule != null);
    return found;
  }

  private static List<Dependency> join(Rulebook rulebook, Map<Peer, Integer> open) {
    List<Guard> guards = rulebook.guards();
    guards.removeIf(guard -> !Coverage.isOutgoing(guard.rule().kind));
    Set<String> guarded = new HashSet<>();
    guards.forEach(guard -> guarded.addAll(targetsIn(guard.target)));
    Collection<Peer> known = Peers.ALL.list();
    Set<String> named = new HashSet<>();
    known.forEach(peer -> named.add(peer.target));

    Map<String, Dependency> byTarget = new TreeMap<>();
    Map<String, Peer> peers = new HashMap<>();
    for (Peer peer : known) {
      // A rule has to spell the target as its guard does.
      String spelt = peer.findIn(guarded);
      String target = spelt != null && named.add(spelt) ? spelt : peer.target;
      peers.put(target, peer);
      byTarget.put(target, of(target, peer, open.getOrDefault(peer, 0)));
    }
    for (Guard guard : guards) {
      for (String target : targetsIn(guard.target)) {
        add(guard, byTarget.computeIfAbsent(target, Dependency::new), peers.get(target));
      }
    }
    for (Dependency dependency : byTarget.values()) {
      Peer peer = peers.get(dependency.target);
      if (peer != null) {
        addRulesWithoutGuards(rulebook.current(), dependency, peer);
        dependency.isPartlyCovered =
            peer.usesOtherSockets
                && rulebook.current().of(Kinds.TCP).stream()
                    .anyMatch(active -> active.rule.name.equals(dependency.rule));
      }
    }
    return new ArrayList<>(byTarget.values());
  }

  /** Returns the servers in a guard's label, such as {@code a:5432,b:5432/orders}. */
  static Set<String> targetsIn(String label) {
    Set<String> targets = new HashSet<>();
    for (String part : label.split("/", 2)[0].split(",", -1)) {
      if (HOST_AND_PORT.matcher(part).matches()) {
        targets.add(part.trim());
      }
    }
    return targets;
  }

  private static Dependency of(String target, Peer peer, int openConnections) {
    Dependency dependency = new Dependency(target);
    dependency.what = peer.protocol;
    if (dependency.what == null) {
      dependency.what = Protocols.ofPort(peer.port);
      dependency.isGuess = dependency.what != null;
    }
    dependency.unsupportedClient = peer.unsupportedClient;
    dependency.isNonBlocking = peer.usesOtherSockets && !peer.usesBlockingSockets;
    dependency.isKnownByAddressOnly = !peer.isUsed;
    dependency.openConnections = openConnections;
    dependency.connects = peer.connects.sum();
    dependency.bytesSent = peer.bytesSent.sum();
    dependency.bytesReceived = peer.bytesReceived.sum();
    dependency.samples.add(peer.callers);
    return dependency;
  }

  private static void add(Guard guard, Dependency dependency, @Nullable Peer peer) {
    Rule rule = guard.rule();
    dependency.calls = Math.max(dependency.calls, guard.counters.attempts());
    dependency.samples.add(guard.callers);
    dependency.isKnownByAddressOnly = false;
    if (rule.kind == Kinds.TCP) {
      dependency.addRule(rule);
    } else if (peer != null && peer.unsupportedClient != null && peer.protocol != null) {
      // Some of the calls bypass this guard, so the dependency still needs a rule.
      dependency.what = peer.protocol;
    } else {
      dependency.what = rule.kind.key;
      dependency.isGuess = false;
      dependency.unsupportedClient = null;
      dependency.addRule(rule);
    }
  }

  /** A rule has no guard for a target that has been idle, or if it keeps one state for all. */
  private static void addRulesWithoutGuards(ActiveRules rules, Dependency dependency, Peer peer) {
    Kind<?> kind = Coverage.kindOf(dependency.what);
    if (kind != null && dependency.unsupportedClient == null) {
      Coverage.rulesFor(rules, kind, dependency.target).forEach(dependency::addRule);
    }
    if (peer.usesBlockingSockets ? dependency.offRule == null : !peer.isUsed) {
      Coverage.rulesFor(rules, Kinds.TCP, peer.target).forEach(dependency::addRule);
    }
  }
}
