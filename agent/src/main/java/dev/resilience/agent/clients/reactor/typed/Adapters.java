package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.method.MethodAdapter;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Wraps what a method returns. The method's own body, which only assembles, runs as written. */
public final class Adapters implements Adapter.Factory {
  @Override
  public Adapter create(Site site) {
    MethodAdapter method = new MethodAdapter(site);
    return (receiver, arguments) ->
        arguments == null || !method.isSelected(receiver)
            ? null
            : new Returning(
                source ->
                    source instanceof Flux
                        ? new GuardedFlux(new Invocation(method, receiver, arguments, source))
                        : guardedMono(new Invocation(method, receiver, arguments, source)));
  }

  private static Mono<Object> guardedMono(Invocation invocation) {
    return new GuardedMono(
        invocation.source,
        subscription ->
            invocation.start(
                subscription.currentContext(),
                method -> new MonoCall(method, invocation, subscription)));
  }
}
