package dev.resilience.agent.clients.reactor.typed;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** A fallback's stream, which counts as an answer once its first signal is no error. */
@SuppressWarnings("FutureReturnValueIgnored")
final class FallbackStream implements Publisher<Object> {
  private final Flux<?> whole;

  private FallbackStream(Flux<?> whole) {
    this.whole = whole;
  }

  static CompletableFuture<?> subscribe(Publisher<?> fallback, Context context) {
    CompletableFuture<@Nullable FallbackStream> first = new CompletableFuture<>();
    Disposable subscription =
        Flux.from(fallback)
            .switchOnFirst(
                (signal, whole) -> {
                  if (!signal.hasValue()) {
                    return whole;
                  }
                  first.complete(new FallbackStream(whole));
                  return Mono.never();
                })
            .contextWrite(context)
            .subscribe(null, first::completeExceptionally, () -> first.complete(null));
    first.whenComplete(
        (answer, failure) -> {
          if (failure != null) {
            subscription.dispose();
          }
        });
    return first;
  }

  @Override
  public void subscribe(Subscriber<? super Object> subscriber) {
    whole.subscribe(subscriber);
  }

  void drop() {
    whole.subscribe(null, failure -> {}, null, Subscription::cancel);
  }
}
