package dev.resilience.agent.spi;

import dev.resilience.agent.runtime.Environment;
import java.util.concurrent.Future;

/**
 * An interrupt that has been taken off a thread, since it came while the agent held the thread's
 * work up. Without that wait the work might have been done before the interrupt.
 */
final class PostponedInterrupt {
  /** The interrupt may be all that can end a call which hangs. */
  private static final long LONGEST_NANOS = 5_000_000_000L;

  final Thread thread = Thread.currentThread();
  private final Future<?> timer;

  /** The monitor guards this field, so that the timer cannot hit the thread's next work. */
  private boolean isDelivered;

  PostponedInterrupt(Environment environment) {
    timer = environment.schedule(LONGEST_NANOS, () -> environment.onWorker(this::deliver));
  }

  void end() {
    deliver();
    timer.cancel(false);
  }

  private synchronized void deliver() {
    if (!isDelivered) {
      isDelivered = true;
      thread.interrupt();
    }
  }
}
