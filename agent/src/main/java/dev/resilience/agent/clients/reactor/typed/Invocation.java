package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.method.MethodAdapter;
import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.spi.Calls;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.util.context.Context;

/** One call of a method, and the publisher that it returned. */
final class Invocation {
  final Publisher<?> source;
  final @Nullable Object[] arguments;
  private final MethodAdapter method;
  private final @Nullable Object receiver;

  Invocation(
      MethodAdapter method,
      @Nullable Object receiver,
      @Nullable Object[] arguments,
      Object source) {
    this.method = method;
    this.receiver = receiver;
    this.arguments = arguments;
    this.source = (Publisher<?>) source;
  }

  /** Starts a subscription under the rules now in force. False if it passes no guard. */
  boolean start(Context context, Function<MethodOperation, PublisherCall> call) {
    return method.withRoute(
        receiver,
        arguments,
        (route, operation) ->
            Calls.get()
                .start(
                    route,
                    call.apply(operation),
                    receiver,
                    arguments,
                    Contexts.enclosing(context)));
  }
}
