package dev.resilience.agent.guard.deadline;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Stoppable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A client's own abort, running on a thread of ours, where it may itself hang on a dead host. */
public final class RunningAbort implements Runnable {
  private static final ThreadLocal<RunningAbort> RUNNING = new ThreadLocal<>();

  /** Spares every other thread a look at {@link #RUNNING}, nearly always. */
  private static final AtomicInteger UNDER_WAY = new AtomicInteger();

  private static final long LAST_WAIT_NANOS = 2_000_000_000;

  private final Stoppable.Abort action;
  private final SocketSlot socket = new SocketSlot();
  private final CountDownLatch ended = new CountDownLatch(1);

  /** Taken by whichever comes first: the abort to begin, or the caller to call it off. */
  private final AtomicBoolean taken = new AtomicBoolean();

  private volatile boolean cutShort;

  private RunningAbort(Stoppable.Abort action) {
    this.action = action;
  }

  /** Returns null if the client has no abort, or there is no thread to run it on. */
  static @Nullable RunningAbort start(Environment environment, Stoppable work) {
    Stoppable.Abort action = work.abort();
    if (action == null) {
      return null;
    }
    RunningAbort abort = new RunningAbort(action);
    try {
      environment.tasks.aborts().execute(environment.contained(abort));
      return abort;
    } catch (RejectedExecutionException tooMany) {
      return null;
    }
  }

  /** The abort that the current thread is running. */
  public static @Nullable RunningAbort current() {
    return UNDER_WAY.get() == 0 ? null : RUNNING.get();
  }

  public SocketSlot socket() {
    return socket;
  }

  /** Whether its time is up, so that it may open no further socket. */
  public boolean isCutShort() {
    return cutShort;
  }

  @Override
  public void run() {
    if (taken.compareAndSet(false, true)) {
      RUNNING.set(this);
      UNDER_WAY.incrementAndGet();
      try {
        action.run();
      } finally {
        UNDER_WAY.decrementAndGet();
        RUNNING.remove();
        ended.countDown();
      }
    }
  }

  long graceNanos() {
    return action.graceNanos();
  }

  boolean isRunning() {
    return ended.getCount() > 0;
  }

  void cutShort() {
    if (taken.get()) {
      cutShort = true;
      socket.closeIf(blocked -> true);
    }
  }

  /** Waits for the abort to end, so that it cannot hit the connection's next statement. */
  void await() {
    if (taken.compareAndSet(false, true)) {
      return;
    }
    boolean interrupted = Thread.interrupted();
    try {
      if (!ended.await(graceNanos(), TimeUnit.NANOSECONDS)) {
        cutShort();
        boolean unused = ended.await(LAST_WAIT_NANOS, TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
