package dev.resilience.agent.peers;

import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.CallPattern;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says which rules select a peer's calls, judged from their selectors alone. */
public final class Coverage {
  private Coverage() {}

  /** Whether calls of this kind go to a server. */
  public static boolean isOutgoing(Kind<?> kind) {
    return !kind.isApplicationCode() && kind != Kinds.INBOUND;
  }

  /** Any rule for outgoing calls has the sockets watched, to tell of the calls that pass it by. */
  public static boolean needsSockets(ActiveRules rules) {
    for (ActiveRule active : rules.all) {
      if (isOutgoing(active.rule.kind)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the kind of rule for a protocol, or null if it has none of its own. */
  public static @Nullable Kind<?> kindOf(@Nullable String protocol) {
    for (Kind<?> kind : Kinds.ALL) {
      if (kind.key.equals(protocol)) {
        return kind;
      }
    }
    return null;
  }

  /**
   * Returns the rules that all of these calls would meet: any in shadow mode, and then the first
   * that is not. A rule with a condition is left out.
   *
   * @param calls a pattern of that kind, such as a host and port
   */
  public static <P extends CallPattern> List<Rule> rulesFor(
      ActiveRules rules, Kind<P> kind, String calls) {
    List<Rule> met = new ArrayList<>();
    P pattern;
    try {
      pattern = kind.parse(calls);
    } catch (IllegalArgumentException noPattern) {
      return met;
    }
    for (ActiveRule active : rules.matching(kind, written -> written.covers(pattern))) {
      if (active.rule.when == null && !active.rule.selector.isNarrowedToClient()) {
        met.add(active.rule);
        if (active.rule.mode != Rule.Mode.SHADOW) {
          break;
        }
      }
    }
    return met;
  }
}
