package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.method.MethodAdapter;
import dev.resilience.agent.clients.results.reactivestreams.ToSubscriber;
import dev.resilience.agent.clients.results.streams.StreamCall;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** Wraps what a method returns. The method's own body, which only assembles, runs as written. */
public final class Adapters implements Adapter.Factory {
  @Override
  public Adapter create(Site site) {
    MethodAdapter method = new MethodAdapter(site);
    return (receiver, arguments) -> {
      if (arguments == null || !method.isSelected(receiver)) {
        return method.givesBack(receiver) ? Exempt.enterMethod() : null;
      }
      return CallStack.current().isExempt()
          ? new Returning(source -> Exempt.publisher((Publisher<?>) source))
          : method.assembling(
              source -> guarded((Publisher<?>) source, method, receiver, arguments));
    };
  }

  private static Publisher<?> guarded(
      Publisher<?> source,
      MethodAdapter method,
      @Nullable Object receiver,
      @Nullable Object[] arguments) {
    if (source instanceof Flux) {
      return new GuardedFlux(
          source,
          subscriber ->
              method.start(
                  receiver,
                  arguments,
                  Contexts.enclosing(subscriber.currentContext()),
                  operation ->
                      new StreamCall(
                          operation,
                          source,
                          new ReactorSources(subscriber.currentContext()),
                          new ToSubscriber(subscriber),
                          /* mayStayQuiet= */ false)));
    }
    return new GuardedMono(
        source,
        subscription ->
            method.start(
                receiver,
                arguments,
                Contexts.enclosing(subscription.currentContext()),
                operation -> new MonoCall(operation, source, subscription)));
  }
}
