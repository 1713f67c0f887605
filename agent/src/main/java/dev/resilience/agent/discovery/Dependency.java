package dev.resilience.agent.discovery;

import dev.resilience.agent.runtime.Callers;
import dev.resilience.agent.runtime.Callers.Caller;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One host and port that the JVM talks to. {@link Dependencies} fills it in, and nobody else. */
public final class Dependency {
  /** The target is a host and a port, such as {@code ldap.internal:389}. */
  public final String target;

  /** A kind's key, or the name of another protocol, such as {@code ssh}; null if it is unknown. */
  public @Nullable String what;

  /** Whether {@link #what} rests on the port alone. */
  public boolean isGuess;

  /** The name of the rule that guards it; null if it is unguarded. */
  public @Nullable String rule;

  /** The name of a rule that only watches it. */
  public @Nullable String shadowRule;

  /** This names a tcp rule in shadow mode that names this target, as {@code discover} prints. */
  @Nullable String ownShadowTcpRule;

  /** The name of a rule with {@code mode: off} that leaves it unguarded on purpose. */
  public @Nullable String offRule;

  /**
   * A client that only a tcp or a method rule can guard: its class, or empty if that is unknown.
   */
  public @Nullable String unsupportedClient;

  /** Whether all of its sockets that have been seen are of an event loop. */
  public boolean isNonBlocking;

  /** Whether a tcp rule covers it, but passes over those of its sockets that do not block. */
  public boolean isPartlyCovered;

  /** Whether it has been idle since the agent came, so that its host's name is unknown. */
  public boolean isKnownByAddressOnly;

  public int openConnections;
  public long connects;
  public long bytesSent;
  public long bytesReceived;

  /** The attempts that the busiest of its rules has seen end; -1 if it has no guard. */
  public long calls = -1;

  final List<Callers> samples = new ArrayList<>();

  Dependency(String target) {
    this.target = target;
  }

  /** Notes a rule that matches its calls. The rules come in the order of the file. */
  void addRule(Rule matching) {
    if (matching.mode == Rule.Mode.SHADOW) {
      shadowRule = shadowRule != null ? shadowRule : matching.name;
      if (matching.kind == Kinds.TCP
          && matching.selector.patterns.stream().anyMatch(each -> each.toString().equals(target))) {
        ownShadowTcpRule = matching.name;
      }
    } else if (matching.mode == Rule.Mode.OFF) {
      offRule = offRule != null ? offRule : matching.name;
    } else if (rule == null) {
      rule = matching.name;
    }
  }

  /** Returns each pair of method and inbound path once. */
  public List<Caller> callers() {
    Set<String> known = new LinkedHashSet<>();
    List<Caller> all = new ArrayList<>();
    samples.forEach(each -> all.addAll(each.list()));
    all.sort((one, other) -> Integer.compare(other.samples, one.samples));
    all.removeIf(caller -> !known.add(caller.toString()));
    return all;
  }

  /** Returns the application's methods that call it, the most frequent first. */
  public List<String> methods() {
    return Callers.distinct(callers(), true);
  }

  /** Returns the inbound paths that lead to calls of it, the most frequent first. */
  public List<String> paths() {
    return Callers.distinct(callers(), false);
  }
}
