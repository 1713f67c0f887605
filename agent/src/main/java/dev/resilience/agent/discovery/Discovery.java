package dev.resilience.agent.discovery;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.peers.Coverage;
import dev.resilience.agent.peers.Peer;
import dev.resilience.agent.peers.Peers;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.Spelling;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Maintains the table of peers, and warns of calls that bypass a rule which seems to cover them.
 */
public final class Discovery {
  /** A client that is not supported may call any number of hosts. */
  private static final int MOST_WARNINGS = 20;

  private final Rulebook rulebook;

  /** Each entry is a rule's name and a target. This object's monitor guards both fields. */
  private final Set<String> warnedOf = new HashSet<>();

  private boolean isClosed;

  public Discovery(Rulebook rulebook) {
    this.rulebook = rulebook;
  }

  /** Is called once a second. */
  public synchronized void tick() {
    if (isClosed) {
      return;
    }
    if (Coverage.needsSockets(rulebook.current())) {
      Peers.ALL.beginWatching();
    } else {
      Peers.ALL.endWatching();
    }
    Peers.ALL.tick();
    warn();
  }

  /** Is called at a detach and at the JVM's exit, while the log still works. */
  public synchronized void close() {
    isClosed = true;
    warn();
    Peers.ALL.clear();
  }

  private void warn() {
    for (Peer peer : Peers.ALL.all()) {
      Rule rule = peer.rulePassedBy;
      if (rule == null) {
        continue;
      }
      peer.rulePassedBy = null;
      if (peer.unsupportedClient == null && !hasGuardFor(rule, peer)) {
        peer.unsupportedClient = "";
      }
      String client = peer.unsupportedClient;
      if (client != null
          && warnedOf.size() < MOST_WARNINGS
          && warnedOf.add(rule.name + " " + peer.target)) {
        rulebook.environment.events.warnOfNoEffect(rule, Spelling.oneLine(text(peer, client)));
      }
    }
  }

  /** A supported client may connect on another thread than its call, but then it has a guard. */
  private boolean hasGuardFor(Rule rule, Peer peer) {
    for (Guard guard : rulebook.guards()) {
      if (guard.rule().kind == rule.kind
          && (guard.rule().per == Rule.Per.RULE
              || peer.findIn(Dependencies.targetsIn(guard.target)) != null)) {
        return true;
      }
    }
    return false;
  }

  private static String text(Peer peer, String client) {
    List<String> callers = peer.callers.methods();
    return "a call to "
        + peer.target
        + " is not guarded, although this rule appears to cover it: it goes through a client that"
        + " the agent does not support"
        + (client.isEmpty() ? "" : " (" + client + ")")
        + (callers.isEmpty() ? "" : ", called by " + callers.get(0))
        + "; "
        + (peer.usesBlockingSockets
            ? "cover it with a tcp rule, which the discover command prints"
            : "name the code that calls it in a method rule");
  }
}
