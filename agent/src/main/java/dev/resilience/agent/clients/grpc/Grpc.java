package dev.resilience.agent.clients.grpc;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Selects where a channel makes its calls, below the application's interceptors. */
public final class Grpc implements Client {
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.GRPC).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    TypedAdapters adapters =
        new TypedAdapters(
            "grpc-java", "io.grpc.Channel", "dev.resilience.agent.clients.grpc.typed.Adapters");
    String channel = "io.grpc.internal.ManagedChannelImpl$RealChannel";
    return Collections.singletonList(
        new NamedMethods("grpc")
            .add(channel, adapters, "newCall")
            .add("io.grpc.internal.RetriableStream$Sublistener", adapters, "makeRetryDecision"));
  }
}
