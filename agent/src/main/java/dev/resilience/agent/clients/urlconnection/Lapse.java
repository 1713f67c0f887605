package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.runtime.Environment;
import java.util.concurrent.Future;

/** Notices that the application has paused for so long that it may have dropped its connection. */
final class Lapse {
  private static final long NANOS = 1_000_000_000;

  private final Environment environment;
  private final Object lock;
  private final Runnable action;
  private boolean watched;
  long pausedAt;

  /** The lock guards this object, and is held while the action runs. */
  Lapse(Environment environment, Object lock, Runnable action) {
    this.environment = environment;
    this.lock = lock;
    this.action = action;
  }

  void pauseBegins() {
    pausedAt = environment.now();
    if (!watched) {
      look();
    }
  }

  private void look() {
    synchronized (lock) {
      long left = pausedAt + NANOS - environment.now();
      watched = left > 0;
      if (watched) {
        Future<?> unused = environment.schedule(left, this::look);
      } else {
        action.run();
      }
    }
  }
}
