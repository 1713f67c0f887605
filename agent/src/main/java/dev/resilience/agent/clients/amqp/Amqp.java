package dev.resilience.agent.clients.amqp;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Says where to weave for {@code amqp} rules. */
public final class Amqp implements Client {
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.AMQP).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Collections.emptyList();
  }
}
