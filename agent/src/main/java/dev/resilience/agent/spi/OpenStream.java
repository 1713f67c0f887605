package dev.resilience.agent.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The result of an attempt that has begun to answer and goes on: a stream. Its guards have judged
 * it by then. It keeps their permits until it ends, and a failure after that counts by itself.
 */
public final class OpenStream {
  /** The monitor guards both. */
  private final List<Consumer<@Nullable Throwable>> holders = new ArrayList<>(1);

  private boolean ended;

  /**
   * Has the end reported, with the failure if there is one. After the end it reports no failure.
   */
  public void onEnd(Consumer<@Nullable Throwable> holder) {
    synchronized (this) {
      if (!ended) {
        holders.add(holder);
        return;
      }
    }
    holder.accept(null);
  }

  /** Only the first end counts. A stream that its caller cancels ends with no failure. */
  public void end(@Nullable Throwable failure) {
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
    }
    holders.forEach(holder -> holder.accept(failure));
  }
}
