package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** Selects the method that every way to send leads to, and the one that aborts. */
public final class Jetty extends HttpLibrary {
  @Override
  protected Pointcut pointcut() {
    Adapter.Factory adapter = site -> RequestAdapter.of(site);
    return new NamedMethods("Jetty")
        .add(
            "org.eclipse.jetty.client.HttpRequest",
            adapter,
            "send(Lorg/eclipse/jetty/client/api/Response$CompleteListener;)",
            "abort")
        .add(
            "org.eclipse.jetty.client.transport.HttpRequest",
            adapter,
            "send(Lorg/eclipse/jetty/client/Response$CompleteListener;)",
            "abort");
  }
}
