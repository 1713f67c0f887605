package dev.resilience.agent.guard.deadline;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Scheduler;
import dev.resilience.agent.spi.BlockedSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;

/** Races between a timeout and the end of its call. One actor is the watchdog. */
public final class TimeoutRaces {
  private TimeoutRaces() {}

  /** Time stands still, and an actor runs the look that was last scheduled. */
  private static final class Timer implements Scheduler {
    final AtomicReference<@Nullable Runnable> look = new AtomicReference<>();

    @Override
    public long now() {
      return 0;
    }

    @Override
    public Future<?> schedule(long delayNanos, Runnable task) {
      look.set(task);
      return new CompletableFuture<>();
    }

    void fire() {
      Runnable due = look.getAndSet(null);
      if (due != null) {
        due.run();
      }
    }
  }

  /** Its count is plain, so only the watch's claim makes it visible to the owner. */
  private static final class Attempt implements Watch.Watched {
    int stops;

    @Override
    public void onSlow() {}

    @Override
    public long onDeadline(long now) {
      stops++;
      return Environment.NEVER;
    }
  }

  /** A stop is over and seen when its call ends, or never comes; the next call is never hit. */
  @JCStressTest
  @Outcome(id = "0, 0, 0", expect = ACCEPTABLE, desc = "ended in time")
  @Outcome(id = "1, 1, 0", expect = ACCEPTABLE, desc = "stopped")
  @State
  public static class StopOrEnd {
    private final Timer timer = new Timer();
    private final Watch watch = new Watch();
    private final Attempt late = new Attempt();
    private final Attempt next = new Attempt();

    public StopOrEnd() {
      watch.arm(timer, late, Environment.NEVER, 0);
    }

    @Actor
    public void caller(III_Result r) {
      watch.disarm();
      r.r1 = late.stops;
      watch.arm(timer, next, Environment.NEVER, 1);
    }

    @Actor
    public void watchdog() {
      timer.fire();
    }

    @Arbiter
    public void after(III_Result r) {
      r.r2 = late.stops;
      r.r3 = next.stops;
    }
  }

  /** A call that counts on the look of an earlier one is still stopped, and only once. */
  @JCStressTest
  @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "stopped")
  @State
  public static class NoLostDeadline {
    private final Timer timer = new Timer();
    private final Watch watch = new Watch();
    private final Attempt earlier = new Attempt();
    private final Attempt late = new Attempt();

    public NoLostDeadline() {
      watch.arm(timer, earlier, Environment.NEVER, 0);
      watch.disarm();
    }

    @Actor
    public void caller() {
      watch.arm(timer, late, Environment.NEVER, 0);
    }

    @Actor
    public void watchdog() {
      timer.fire();
    }

    @Arbiter
    public void after(II_Result r) {
      timer.fire();
      r.r1 = earlier.stops;
      r.r2 = late.stops;
    }
  }

  /** A socket is closed before its thread leaves it and knows so, or is never closed. */
  @JCStressTest
  @Outcome(id = "0, 0, 0", expect = ACCEPTABLE, desc = "back in its pool, open")
  @Outcome(id = "1, 1, 1", expect = ACCEPTABLE, desc = "closed")
  @State
  public static class CloseOrLeave implements BlockedSocket {
    private final SocketSlot slot = new SocketSlot();
    private int closes;

    public CloseOrLeave() {
      slot.enter(this);
    }

    @Override
    public Object address() {
      return slot;
    }

    @Override
    public int localPort() {
      return 0;
    }

    @Override
    public void close() {
      closes++;
    }

    @Actor
    public void caller(III_Result r) {
      r.r1 = slot.leave() ? 1 : 0;
      r.r2 = closes;
    }

    @Actor
    public void watchdog() {
      slot.closeIf(socket -> true);
    }

    @Arbiter
    public void after(III_Result r) {
      r.r3 = closes;
    }
  }
}
