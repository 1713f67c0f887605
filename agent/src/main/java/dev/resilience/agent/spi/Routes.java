package dev.resilience.agent.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The route to a target whose matching rules are known in advance, found once where it can be. */
public final class Routes {
  public final ActiveRules rules;
  public final List<ActiveRule> matching;
  private final String target;
  private final boolean conditional;

  /** Threads race to set it, to equal immutable values. */
  private @Nullable Route cached;

  public Routes(ActiveRules rules, List<ActiveRule> matching, String target) {
    this.rules = rules;
    this.matching = matching;
    this.target = target;
    boolean anyWhen = false;
    for (ActiveRule active : matching) {
      anyWhen |= active.rule.when != null;
    }
    conditional = anyWhen;
  }

  public Route route() {
    return route(null);
  }

  /** The route of a statement with this text, on which a rule's condition may depend. */
  public Route route(@Nullable String text) {
    Route route = cached;
    if (route == null || route.isStale()) {
      route = Route.ofText(matching, target, text);
      if (!conditional) {
        cached = route;
      }
    }
    return route;
  }
}
