package dev.resilience.agent.clients.grpc;

import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** Selects where a channel makes its calls, below the application's interceptors. */
public final class Grpc {
  private Grpc() {}

  public static Pointcut pointcut() {
    return new NamedMethods("grpc")
        .add(
            "io.grpc.internal.ManagedChannelImpl$RealChannel",
            new TypedAdapters(
                "grpc-java", "io.grpc.Channel", "dev.resilience.agent.clients.grpc.typed.Adapters"),
            "newCall");
  }
}
