package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.method.objects.ObjectPools;
import dev.resilience.agent.clients.method.objects.OtherPools;
import dev.resilience.agent.clients.method.select.MethodSelectors;
import dev.resilience.agent.clients.results.SharedFutures;
import dev.resilience.agent.clients.rxjava.LateErrors;
import dev.resilience.agent.clients.rxjava.SubscriptionContext;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.List;

/** The methods that {@code method} rules name. */
public final class MethodClient implements Client {
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.METHOD).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    List<Pointcut> all = new ArrayList<>();
    all.add(new MethodPointcut(rules, events));
    all.add(ObjectPools.pointcut());
    all.add(SharedFutures.pointcut());
    all.add(LateErrors.pointcut());
    all.add(SubscriptionContext.pointcut());
    if (MethodSelectors.of(rules).names.areAll()) { // A method's name has a wildcard.
      all.add(new OtherPools());
    }
    return all;
  }
}
