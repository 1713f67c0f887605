package dev.resilience.agent.clients;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import java.util.Collections;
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

  /**
   * The folders, below {@code dev/resilience/agent}, whose classes are to be initialized in the
   * background, so that none of them is first needed when the heap is full.
   */
  default List<String> foldersToInitialize(ActiveRules rules) {
    return Collections.emptyList();
  }
}
