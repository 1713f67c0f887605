package dev.resilience.agent.clients.results.streams;

import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A fallback's stream, which counts as an answer once its first signal is no error. As a future it
 * then ends with itself, and it holds its signals until the subscriber asks for them.
 */
final class FallbackStream extends CompletableFuture<@Nullable Object>
    implements Signals, Signals.Demand {
  /** Only a source that ignores demand sends more than one element before it is asked. */
  private static final int MOST_HELD = 100_000;

  /** The monitor guards it. It is null once signals go straight to the subscriber. */
  private @Nullable Queue<Consumer<Signals>> held = new ArrayDeque<>();

  private final AtomicBoolean isRequested = new AtomicBoolean();
  private volatile Signals.@Nullable Demand source;
  private volatile @Nullable Signals subscriber;
  private volatile boolean hasOverflowed;

  void passTo(Signals next) {
    subscriber = next;
    next.onSubscribe(this);
  }

  @Override
  public void onSubscribe(Signals.Demand demand) {
    source = demand;
    if (isCancelled()) {
      demand.cancel();
    } else {
      demand.request(1);
    }
  }

  @Override
  public void onNext(@Nullable Object element) {
    pass(next -> next.onNext(element));
    complete(this);
  }

  @Override
  public void onError(Throwable failure) {
    if (!completeExceptionally(failure)) {
      pass(next -> next.onError(failure));
    }
  }

  @Override
  public void onComplete() {
    if (!complete(null)) {
      pass(Signals::onComplete);
    }
  }

  private void pass(Consumer<Signals> signal) {
    boolean isHeld;
    synchronized (this) {
      isHeld = held != null;
      if (held != null && !hasOverflowed) {
        hasOverflowed = held.size() >= MOST_HELD;
        held.add(hasOverflowed ? FallbackStream::reportOverflow : signal);
      }
    }
    if (hasOverflowed) {
      cancel();
    } else if (!isHeld) {
      signal.accept(Objects.requireNonNull(subscriber));
    }
  }

  private static void reportOverflow(Signals next) {
    next.onError(new IllegalStateException("resilience: the fallback's stream ignored demand"));
  }

  @Override
  public void request(long more) {
    long owed = more;
    if (isRequested.compareAndSet(false, true)) {
      owed = more == Long.MAX_VALUE ? more : more - 1; // The first element has been asked for.
      for (Consumer<Signals> signal = nextHeld(); signal != null; signal = nextHeld()) {
        signal.accept(Objects.requireNonNull(subscriber));
      }
    }
    if (owed > 0) {
      Objects.requireNonNull(source).request(owed);
    }
  }

  private synchronized @Nullable Consumer<Signals> nextHeld() {
    Consumer<Signals> signal = held == null ? null : held.poll();
    if (signal == null) {
      held = null;
    }
    return signal;
  }

  @Override
  public void cancel() {
    Signals.Demand demand = source;
    if (demand != null) {
      demand.cancel();
    }
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    boolean cancelled = super.cancel(mayInterrupt);
    if (cancelled) {
      cancel();
    }
    return cancelled;
  }
}
