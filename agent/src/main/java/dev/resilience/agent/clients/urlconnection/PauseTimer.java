package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.runtime.Environment;
import java.util.concurrent.Future;

/** Notices that the application has paused for so long that it may have dropped its connection. */
final class PauseTimer {
  private static final long NANOS = 1_000_000_000;

  private final Environment environment;
  private final Object lock;
  private final Runnable action;
  private boolean watched;
  long beganAt;

  /** The lock guards this object, and is held while the action runs. */
  PauseTimer(Environment environment, Object lock, Runnable action) {
    this.environment = environment;
    this.lock = lock;
    this.action = action;
  }

  void begin() {
    beganAt = environment.now();
    if (!watched) {
      look();
    }
  }

  private void look() {
    synchronized (lock) {
      long left = beganAt + NANOS - environment.now();
      watched = left > 0;
      if (watched) {
        Future<?> unused = environment.schedule(left, this::look);
      } else {
        action.run();
      }
    }
  }
}
