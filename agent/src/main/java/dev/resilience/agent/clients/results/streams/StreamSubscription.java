package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.spi.OpenStream;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Passes the subscriber's demand to the attempt in flight, and the winner's elements back. */
@SuppressWarnings("FutureReturnValueIgnored")
final class StreamSubscription implements Signals, Signals.Demand {
  private final Signals actual;
  private final Sources library;
  volatile boolean cancelled;
  private volatile @Nullable CompletableFuture<?> outcome;
  private volatile @Nullable OpenStream winner;
  private volatile @Nullable StreamCopy copy;

  /**
   * This object's monitor guards the source and the demand. Only the last source emits, so each new
   * one is owed all demand so far.
   */
  private Signals.@Nullable Demand source;

  private long demand;

  StreamSubscription(Signals subscriber, Sources library) {
    this.library = library;
    actual = subscriber;
  }

  void follow(CompletableFuture<@Nullable Object> call) {
    outcome = call;
    actual.onSubscribe(this);
    call.whenComplete(this::settle);
  }

  private void settle(@Nullable Object result, @Nullable Throwable failure) {
    if (result instanceof OpenStream) {
      winner = (OpenStream) result;
      if (cancelled) {
        end(null);
      }
    } else if (result instanceof FallbackStream) {
      ((FallbackStream) result).passTo(this);
    } else if (result != null) {
      library.subscribe(result, this, null);
    } else if (!cancelled && failure != null) {
      onError(failure);
    } else if (!cancelled) {
      onComplete();
    }
  }

  boolean follows(OpenStream stream) {
    return winner == stream;
  }

  void copyTo(StreamCopy elements) {
    copy = elements;
  }

  @Override
  public void onSubscribe(Signals.Demand fallback) {
    switchTo(fallback, () -> false);
  }

  /** A source that answers after its attempt was stopped must not displace the next one. */
  void switchTo(Signals.Demand next, BooleanSupplier stopped) {
    long owed = -1;
    synchronized (this) {
      if (!cancelled && !stopped.getAsBoolean()) {
        source = next;
        owed = demand;
      }
    }
    if (owed < 0) {
      next.cancel();
    } else if (owed > 0) {
      next.request(owed);
    }
  }

  @Override
  public void request(long more) {
    if (more <= 0) {
      return;
    }
    Signals.Demand current;
    synchronized (this) {
      demand = demand + more < 0 ? Long.MAX_VALUE : demand + more;
      current = source;
    }
    if (current != null) {
      current.request(more);
    }
  }

  @Override
  public void onNext(@Nullable Object element) {
    StreamCopy elements = copy;
    if (elements != null) {
      elements.add(element);
    }
    actual.onNext(element);
  }

  @Override
  public void onError(Throwable failure) {
    end(failure);
    actual.onError(failure);
  }

  @Override
  public void onComplete() {
    end(null);
    StreamCopy elements = copy;
    if (elements != null) {
      elements.complete();
    }
    actual.onComplete();
  }

  @Override
  public void cancel() {
    Signals.Demand current;
    synchronized (this) {
      cancelled = true;
      current = source;
    }
    Objects.requireNonNull(outcome).cancel(true);
    end(null);
    if (current != null) {
      current.cancel();
    }
  }

  /** Comes before the last signal, so that a subscriber who starts over finds the permit free. */
  private void end(@Nullable Throwable failure) {
    OpenStream stream = winner;
    if (stream != null) {
      stream.end(failure);
    }
  }
}
