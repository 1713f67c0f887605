package dev.resilience.agent.clients.results;

import dev.resilience.agent.clients.reactor.Publishers;
import dev.resilience.agent.weave.MethodShape;
import org.jspecify.annotations.Nullable;

/** The list of result types that the agent follows, by a method's declared return type. */
public final class ResultTypes {
  private ResultTypes() {}

  /** Null unless the method returns a future of work that it has begun. */
  public static @Nullable FutureType futureOf(MethodShape method) {
    switch (method.returnType()) {
      case "java.util.concurrent.CompletableFuture":
      case "java.util.concurrent.CompletionStage":
        return new CompletionStages();
      default:
        return null;
    }
  }

  /** Null unless the method returns a publisher, whose work begins with each subscription. */
  public static @Nullable PublisherType publisherOf(MethodShape method) {
    switch (method.returnType()) {
      case "reactor.core.publisher.Mono":
        return PublisherType.ofOneValue(Publishers.adapters());
      case "reactor.core.publisher.Flux":
        return PublisherType.ofManyValues(Publishers.adapters());
      default:
        return null;
    }
  }

  /** Whether the method's outcome comes later, in one of these types. */
  public static boolean include(MethodShape method) {
    return futureOf(method) != null || publisherOf(method) != null;
  }
}
