package dev.resilience.agent.clients;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** The {@link Client} of a library that sends HTTP requests. */
public abstract class HttpLibrary implements Client {
  protected abstract Pointcut pointcut();

  /** A method that times out is best stopped by the client that it is blocked in. */
  @Override
  public final boolean isNeeded(ActiveRules rules) {
    return rules.mayActOn(Kinds.HTTP);
  }

  @Override
  public final List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Collections.singletonList(pointcut());
  }
}
