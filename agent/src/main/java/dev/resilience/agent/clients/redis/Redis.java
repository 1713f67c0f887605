package dev.resilience.agent.clients.redis;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Says where to weave for {@code redis} rules. */
public final class Redis implements Client {
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.REDIS).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Collections.emptyList();
  }
}
