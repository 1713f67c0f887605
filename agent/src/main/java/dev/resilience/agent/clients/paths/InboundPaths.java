package dev.resilience.agent.clients.paths;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** The places where a request begins. They are known by name, so that no class is searched. */
public final class InboundPaths implements Client, Adapter.Factory {
  private static final String[] FILTER_CHAINS = {
    "com.sun.net.httpserver.Filter$Chain",
    "io.undertow.servlet.handlers.FilterHandler$FilterChainImpl",
    "org.eclipse.jetty.servlet.ServletHandler$CachedChain",
    "org.eclipse.jetty.servlet.ServletHandler$Chain",
    "org.eclipse.jetty.ee8.servlet.ServletHandler$Chain",
    "org.eclipse.jetty.ee9.servlet.ServletHandler$Chain",
    "org.eclipse.jetty.ee10.servlet.ServletHandler$Chain",
    "org.eclipse.jetty.ee11.servlet.ServletHandler$Chain",
  };

  @Override
  public boolean isNeeded(ActiveRules rules) {
    for (ActiveRule active : rules.all) {
      if (active.rule.kind != Kinds.INBOUND) {
        return true;
      }
    }
    return false;
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    NamedMethods methods = new NamedMethods("inbound paths");
    for (String chain : FILTER_CHAINS) {
      methods.add(chain, this, "doFilter");
    }
    methods.add("org.apache.catalina.core.StandardWrapperValve", this, "invoke");
    // These serve a request without filters, and one in any other container.
    methods.add(
        "javax.servlet.http.HttpServlet",
        this,
        "service(Ljavax/servlet/ServletRequest;Ljavax/servlet/ServletResponse;)");
    methods.add(
        "jakarta.servlet.http.HttpServlet",
        this,
        "service(Ljakarta/servlet/ServletRequest;Ljakarta/servlet/ServletResponse;)");
    return Collections.singletonList(methods);
  }

  @Override
  public Adapter create(Site site) {
    return new PathAdapter();
  }
}
