package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.method.objects.ObjectPools;
import dev.resilience.agent.clients.reactor.SharedFutures;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The methods that {@code method} rules name. */
public final class MethodClient implements Client {
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.METHOD).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Arrays.asList(
        new MethodPointcut(rules, events), ObjectPools.pointcut(), SharedFutures.pointcut());
  }

  @Override
  public List<String> foldersToInitialize(ActiveRules rules) {
    return Collections.singletonList("clients/method");
  }
}
