package dev.resilience.agent.policy;

import dev.resilience.agent.runtime.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when told to. It starts below zero, as the real one may. */
public final class FakeClock implements Clock {
  private final AtomicLong now = new AtomicLong(TimeUnit.SECONDS.toNanos(-5));
  private final AtomicLong reads = new AtomicLong();

  @Override
  public long nanoTime() {
    reads.incrementAndGet();
    return now.get();
  }

  public void advanceMillis(long millis) {
    advanceNanos(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  public void advanceNanos(long nanos) {
    now.addAndGet(nanos);
  }

  public long reads() {
    return reads.get();
  }
}
