package dev.resilience.agent.clients.axis;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** Selects the transport's entry, its connect, and the step that follows a response's head. */
public final class Axis extends HttpLibrary {
  @Override
  protected Pointcut pointcut() {
    TypedAdapters typed =
        new TypedAdapters(
            "Axis",
            "org.apache.axis.MessageContext",
            "dev.resilience.agent.clients.axis.typed.Adapters");
    return new NamedMethods("Axis")
        .add(
            "org.apache.axis.transport.http.HTTPSender",
            typed,
            "invoke",
            "getSocket",
            "readFromSocket");
  }
}
