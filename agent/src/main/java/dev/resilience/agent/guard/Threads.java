package dev.resilience.agent.guard;

import dev.resilience.agent.boot.Access;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The agent's threads. All are daemons, carry nothing of the application thread that caused them,
 * and end when idle, so nothing needs shutting down and calls in flight outlive a detach.
 */
public final class Threads {
  private static final long IDLE_SECONDS = 2;
  private static final int MAX_WORKERS = 64;
  private static final int MAX_ABORTS = 256;

  /** Keeps time. Nothing on it may block or run the application's code. */
  public final ScheduledThreadPoolExecutor watchdog;

  /** Carries async calls on. Its queue holds at most one task for each call in flight. */
  public final Executor workers;

  /**
   * Runs clients' own aborts, and health checks, which can block on a dead host. It refuses rather
   * than queues.
   */
  public final Executor aborts;

  public Threads() {
    watchdog = new ScheduledThreadPoolExecutor(1, named("watchdog"));
    watchdog.setRemoveOnCancelPolicy(true);
    watchdog.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    watchdog.allowCoreThreadTimeOut(true);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            MAX_WORKERS,
            MAX_WORKERS,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedTransferQueue<>(),
            named("worker"));
    pool.allowCoreThreadTimeOut(true);
    workers = pool;
    aborts =
        new ThreadPoolExecutor(
            0,
            MAX_ABORTS,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            named("abort"));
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
    } catch (ReflectiveOperationException beforeJava9) {
      return disinherited(new Thread(group, task, name));
    }
  }

  private static Thread disinherited(Thread thread) {
    try {
      Class<?> map = Class.forName("java.lang.ThreadLocal$ThreadLocalMap");
      Access.lookup().findSetter(Thread.class, "inheritableThreadLocals", map).invoke(thread, null);
      return thread;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
