package dev.resilience.agent.runtime;

import dev.resilience.agent.boot.Access;
import java.lang.reflect.InvocationTargetException;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * The agent's threads. All are daemons and carry nothing of the application thread that caused
 * them. Those that serve calls end when idle, so calls in flight outlive a detach.
 */
public final class Threads implements Tasks {
  static final long IDLE_NANOS = 2_000_000_000;

  /** How long work that met a full heap waits before it is tried again. */
  static final long RECOVERY_NANOS = 100_000_000;

  private static final int MAX_ABORTS = 256;

  /** The threads that the JVM could not start when they were wanted. */
  private static final Queue<Thread> UNSTARTED = new ConcurrentLinkedQueue<>();

  private final Watchdog watchdog;
  private final Executor aborts;

  private final Workers pool;

  Threads(Events events) {
    watchdog = new Watchdog(events);
    pool = new Workers(events);

    aborts =
        new ThreadPoolExecutor(
            0,
            MAX_ABORTS,
            IDLE_NANOS,
            TimeUnit.NANOSECONDS,
            new SynchronousQueue<>(),
            named("abort")) {
          @Override
          public void execute(Runnable task) {
            try {
              super.execute(task);
            } catch (OutOfMemoryError noThread) {
              throw new RejectedExecutionException(noThread);
            }
          }
        };
  }

  @Override
  public Future<?> schedule(long delayNanos, Runnable task) {
    return watchdog.schedule(task, delayNanos);
  }

  @Override
  public Executor aborts() {
    return aborts;
  }

  @Override
  public void await(Future<?> future, long nanos) throws InterruptedException {
    try {
      future.get(nanos, TimeUnit.NANOSECONDS);
    } catch (TimeoutException | ExecutionException | CancellationException over) {
      // The caller asks the future how it has ended.
    }
  }

  @Override
  public Executor group(String name) {
    return new Executor() {
      @Override
      public void execute(Runnable task) {
        pool.execute(name, task);
      }
    };
  }

  /**
   * Says whether the watchdog and one worker stay while idle. They do while a rule has a timeout,
   * since a JVM in which many calls hang may be unable to start a thread.
   */
  public void setResident(boolean stay) {
    watchdog.setResident(stay);
    pool.setResident(stay);
  }

  /** Starts the threads that the JVM could not start earlier. The housekeeper calls this. */
  public void startMissing() {
    watchdog.startIfNeeded();
    pool.startIfNeeded();
    synchronized (UNSTARTED) {
      for (Thread thread = UNSTARTED.peek(); thread != null; thread = UNSTARTED.peek()) {
        try {
          thread.start();
        } catch (OutOfMemoryError noThreadYet) {
          return;
        }
        UNSTARTED.remove();
      }
    }
  }

  /** Starts the thread now or, if the JVM can start no more threads, as soon as it can. */
  public static void start(Thread thread) {
    try {
      thread.start();
    } catch (OutOfMemoryError noThreadNow) {
      UNSTARTED.add(thread);
    }
  }

  /**
   * Makes a thread for a loop that must outlive a full heap and a stack overflow. Whenever the loop
   * throws, the thread waits a moment and runs it again. The thread ends when the loop returns.
   */
  public static Thread lasting(String job, Runnable loop) {
    pause(0); // Linking a call may allocate, so the handler's call is linked beforehand.
    return create(
        job,
        new Runnable() {
          @Override
          public void run() {
            while (true) {
              try {
                loop.run();
                return;
              } catch (Throwable survived) {
                pause(RECOVERY_NANOS);
              }
            }
          }
        });
  }

  /** Waits on one of the agent's threads, without allocating. An unpark ends the wait early. */
  public static void pause(long nanos) {
    if (nanos > 0) {
      Thread.interrupted(); // Some applications interrupt every thread.
    }
    LockSupport.parkNanos(nanos);
  }

  /** Makes threads named {@code resilience-JOB}. */
  public static ThreadFactory named(String job) {
    return new ThreadFactory() {
      @Override
      public Thread newThread(Runnable task) {
        return create(job, task);
      }
    };
  }

  /** A thread keeps its creator's access context and thread locals, and with them a web app. */
  public static Thread create(String job, Runnable task) {
    return AccessController.doPrivileged(
        new PrivilegedAction<Thread>() {
          @Override
          public Thread run() {
            Thread thread = withoutInheritance("resilience-" + job, task);
            thread.setDaemon(true);
            thread.setContextClassLoader(Threads.class.getClassLoader());
            return thread;
          }
        });
  }

  private static Thread withoutInheritance(String name, Runnable task) {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    try {
      return Thread.class
          .getConstructor(
              ThreadGroup.class, Runnable.class, String.class, long.class, boolean.class)
          .newInstance(group, task, name, 0L, false);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof Error ? (Error) e.getCause() : new InternalError(e);
    } catch (ReflectiveOperationException beforeJava9) {
      return disinherited(new Thread(group, task, name));
    }
  }

  private static Thread disinherited(Thread thread) {
    try {
      Class<?> map = Class.forName("java.lang.ThreadLocal$ThreadLocalMap");
      Access.lookup().findSetter(Thread.class, "inheritableThreadLocals", map).invoke(thread, null);
      return thread;
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
