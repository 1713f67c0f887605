package dev.resilience.agent.clients.servlet;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.Implementations;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/**
 * Selects every filter chain and servlet. Whichever a request meets first guards it: the
 * container's own chain, ahead of all filters, or the servlet where there is no chain.
 */
public final class Servlets implements Client {
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.INBOUND).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    String parameters = "(Ljavax/servlet/ServletRequest;Ljavax/servlet/ServletResponse;)";
    Adapter.Factory adapter = site -> ServletAdapter.of(site);
    return Collections.singletonList(
        new Implementations("inbound")
            .foundBy(parameters + "V")
            .add("javax.servlet.FilterChain", adapter, "doFilter" + parameters)
            .add("javax.servlet.Servlet", adapter, "service" + parameters));
  }
}
