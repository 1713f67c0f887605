package dev.resilience.agent.guard.drive;

import dev.resilience.agent.spi.Hold;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts as one of its thread's holds until it is released. */
final class ThreadHold implements Hold {
  private final AtomicInteger holdsOfThread;
  private final AtomicBoolean released = new AtomicBoolean();

  ThreadHold(AtomicInteger holdsOfThread) {
    this.holdsOfThread = holdsOfThread;
    holdsOfThread.incrementAndGet();
  }

  @Override
  public void release() {
    if (released.compareAndSet(false, true)) {
      holdsOfThread.decrementAndGet();
    }
  }
}
