package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.spi.EnclosingAttempt;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One library's publishers, as the call of one subscriber uses them. */
public interface Sources {
  /** Whether a fallback's answer is a publisher, and not a value. */
  boolean isSource(Object answer);

  /** Makes a stream of these elements. */
  Object sourceOf(List<?> elements);

  /**
   * Subscribes to a publisher.
   *
   * @param inside the attempt or fallback that the calls of this publisher are inside, if any
   */
  void subscribe(Object source, Signals subscriber, @Nullable EnclosingAttempt inside);

  /**
   * Takes an element that the subscriber will never see, and that others may have too. Returns
   * whether the application has a hook that releases such elements.
   */
  default boolean discard(Object element) {
    return false;
  }

  /** Runs the cancellation with which the agent stops an attempt on its own account. */
  default void stop(Object attempt, Runnable cancellation) {
    cancellation.run();
  }
}
