package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/**
 * An {@link Operation} that is one part of a call which the application spreads over several
 * methods: it connects, then writes, then reads. The parts pass the guard as one attempt.
 */
public interface MultiPart {
  /**
   * Whether a later part continues the call. Then success proves nothing yet, and the call pauses.
   */
  boolean continuesLater();

  /** Keeps the call for the part that continues it. */
  void pause(PausedCall call);

  /** Returns what an earlier part has left. It is given once. */
  default @Nullable PausedCall resume() {
    return null;
  }

  /** Whether the fallbacks have to wait for a later part of the call, such as its body. */
  default boolean postponesFallbacks() {
    return false;
  }
}
