package dev.resilience.agent.clients.servlet;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/**
 * Selects every filter chain and servlet. Whichever a request meets first guards it: the
 * container's own chain, ahead of all filters, or the servlet where there is no chain.
 */
public final class Servlets implements Client, Pointcut {
  private static final String[] PACKAGES = {"javax.servlet.", "jakarta.servlet."};

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.INBOUND).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Collections.singletonList(this);
  }

  @Override
  public String key() {
    return "inbound";
  }

  @Override
  public boolean giveClues(ClassFilter classFilter) {
    for (String api : PACKAGES) {
      classFilter.addConstant(descriptorIn(api));
    }
    return true;
  }

  private static String descriptorIn(String api) {
    return ("(L" + api + "ServletRequest;L" + api + "ServletResponse;)V").replace('.', '/');
  }

  @Override
  public boolean mayMatch(ClassShape type) {
    if (type.isJdk() || !type.mayMention("servlet/ServletResponse;)V")) {
      return false;
    }
    for (String api : PACKAGES) {
      if (type.isA(api + "FilterChain") || type.isA(api + "Servlet")) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void select(ClassShape type, Selection selection) {
    for (String api : PACKAGES) {
      String descriptor = descriptorIn(api);
      for (MethodShape method : type.methods()) {
        if (method.descriptor.equals(descriptor)
            && (method.name.equals("doFilter") || method.name.equals("service"))) {
          selection.weave(method, "inbound", site -> ServletAdapter.of(site, api));
        }
      }
    }
  }
}
