package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.clients.results.reactivestreams.ToSubscriber;
import dev.resilience.agent.clients.results.streams.PublisherAdapter;
import dev.resilience.agent.clients.results.streams.StreamCall;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Guards the methods that return a Mono or a Flux. */
public final class Adapters implements Adapter.Factory {
  @Override
  public Adapter create(Site site) {
    return new ReactorAdapter(site);
  }

  private static final class ReactorAdapter extends PublisherAdapter {
    ReactorAdapter(Site site) {
      super(site);
    }

    @Override
    protected Object guarded(
        Object returned, @Nullable Object receiver, @Nullable Object[] arguments) {
      Publisher<?> source = (Publisher<?>) returned;
      if (source instanceof Flux) {
        return guardedFlux(source, receiver, arguments);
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

    private Flux<Object> guardedFlux(
        Publisher<?> source, @Nullable Object receiver, @Nullable Object[] arguments) {
      return new Flux<Object>() {
        @Override
        public void subscribe(CoreSubscriber<? super Object> subscriber) {
          Context context = subscriber.currentContext();
          Function<MethodOperation, StreamCall> call =
              operation ->
                  new StreamCall(
                      operation, source, new ReactorSources(context), new ToSubscriber(subscriber));
          if (Exempt.includes(subscriber)) {
            Exempt.subscribe(source, subscriber);
          } else if (!method.start(receiver, arguments, Contexts.enclosing(context), call)) {
            source.subscribe(subscriber);
          }
        }
      };
    }

    @Override
    protected Object exempt(Object source) {
      Publisher<Object> exempt = subscriber -> Exempt.subscribe((Publisher<?>) source, subscriber);
      return source instanceof Flux ? Flux.from(exempt) : Mono.fromDirect(exempt);
    }
  }
}
