package dev.resilience.agent.clients;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import java.util.List;

/**
 * One library, or one part of the JDK, that the agent weaves. {@link Clients} lists them all. Each
 * is made in every JVM, so neither making one nor {@link #isNeeded} may load more of its folder.
 */
public interface Client {
  /** Whether these rules need it. The agent asks again from time to time. */
  boolean isNeeded(ActiveRules rules);

  /** Says where to weave. It is called only for rules that need the client. */
  List<Pointcut> pointcuts(ActiveRules rules, Events events);
}
