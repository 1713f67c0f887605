package dev.resilience.agent.runtime;

import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What all guards share: the time, the events and the threads. */
public final class Environment implements Scheduler {
  /** A time, or a duration, that never comes. */
  public static final long NEVER = Long.MAX_VALUE;

  /** Long enough to mean for ever, and short enough that sums cannot overflow. */
  private static final Duration LONGEST = Duration.ofDays(3650);

  public final Clock clock;
  public final Events events = new Events();
  public final Threads threads = new Threads(events);
  public final Activity activity = new Activity();
  public final Backlogs backlogs = new Backlogs();
  public final TransactionCoverage transactionCoverage = new TransactionCoverage();
  public final Tasks tasks;

  /** Is set as the agent begins to give the application's classes their own bytecode back. */
  public volatile boolean isDetached;

  private final RunningTime time;

  public Environment(Clock clock) {
    this(clock, null);
  }

  /** Makes an environment whose tasks go elsewhere than to the agent's own threads. */
  public Environment(Clock clock, @Nullable Tasks tasks) {
    this.clock = clock;
    this.tasks = tasks != null ? tasks : threads;
    this.time = new RunningTime(clock, this);
  }

  /** Nanoseconds since the agent started, without pauses of the JVM. They can be compared. */
  @Override
  public long now() {
    return time.now();
  }

  @Override
  public void leaveOutPausesUntil(long moment) {
    activity.note(); // A call has just got a deadline.
    time.leaveOutPausesUntil(moment);
  }

  /** A setting in nanoseconds; {@link #NEVER} for one that is off. */
  public static long nanos(@Nullable Duration duration) {
    return duration == null
        ? NEVER
        : (duration.compareTo(LONGEST) > 0 ? LONGEST : duration).toNanos();
  }

  public static long after(long time, long nanos) {
    return nanos == NEVER ? NEVER : time + nanos;
  }

  /** Runs a short task on the watchdog's thread, and again if it finds the heap full. */
  @Override
  public Future<?> schedule(long delayNanos, Runnable task) {
    return tasks.schedule(delayNanos, task);
  }

  /** Runs a task that may block, which the watchdog must not, and that calls no callback. */
  public void onWorker(Runnable task) {
    tasks.group("").execute(task);
  }

  /** Keeps the agent's own threads and memory in order. Call it several times a second. */
  public void keepHouse() {
    LastGoodBudget.SHARED.tick(now());

    threads.startMissing();
  }

  /** The task, with whatever it throws taken for a fault of the agent. It throws nothing. */
  public Runnable contained(Runnable task) {
    return new Runnable() {
      @Override
      public void run() {
        try {
          task.run();
        } catch (Throwable fault) {
          events.faultOfThisThread(fault);
        }
      }
    };
  }
}
