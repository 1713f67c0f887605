package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.results.reactivestreams.ToSignals;
import dev.resilience.agent.clients.results.streams.Signals;
import dev.resilience.agent.clients.results.streams.Sources;
import dev.resilience.agent.spi.EnclosingAttempt;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Subscribes to Reactor's publishers with the context of one subscriber. */
final class ReactorSources implements Sources {
  /** The key under which doOnDiscard puts its hook into a context. */
  private static final String DISCARD_HOOK = "reactor.onDiscard.local";

  private final Context context;

  ReactorSources(Context context) {
    this.context = context;
  }

  @Override
  public boolean isSource(Object answer) {
    return answer instanceof Publisher;
  }

  @Override
  public Object sourceOf(List<?> elements) {
    return Flux.fromIterable(elements);
  }

  @Override
  public void subscribe(Object source, Signals subscriber, @Nullable EnclosingAttempt inside) {
    Context whole = inside == null ? context : context.put(EnclosingAttempt.class, inside);
    ((Publisher<?>) source).subscribe(new WithContext(subscriber, whole));
  }

  @Override
  public boolean discard(Object element) {
    Operators.onDiscard(element, context);
    return context.hasKey(DISCARD_HOOK);
  }

  private static final class WithContext extends ToSignals implements CoreSubscriber<Object> {
    private final Context context;

    WithContext(Signals signals, Context context) {
      super(signals);
      this.context = context;
    }

    @Override
    public Context currentContext() {
      return context;
    }
  }
}
