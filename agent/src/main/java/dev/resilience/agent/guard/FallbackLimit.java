package dev.resilience.agent.guard;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps callers from piling up in a fallback that hangs, which would undo the fail-fast that sent
 * them there. A busy fallback is left alone for as long as it answers.
 */
public final class FallbackLimit {
  private static final int ALWAYS_ALLOWED = 10;
  private static final long SILENCE_NANOS = 1_000_000_000;

  private final AtomicInteger inside = new AtomicInteger();

  /** When a fallback last answered, or was entered while unused. */
  private volatile long wellAt;

  public boolean tryEnter(long now) {
    int before = inside.get();
    if (before == 0) {
      wellAt = now;
    } else if (before >= ALWAYS_ALLOWED && now - wellAt > SILENCE_NANOS) {
      return false;
    }
    inside.incrementAndGet();
    return true;
  }

  public void leave(long now, boolean answered) {
    if (answered) {
      wellAt = now;
    }
    inside.decrementAndGet();
  }
}
