package dev.resilience.agent.runtime;

import java.util.HashMap;
import java.util.LinkedList;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The threads that carry async calls on. Their tasks run the application's code, which may hang. So
 * tasks come in groups, and each group may occupy a limited number of threads. A task waits only
 * for tasks of its own group.
 *
 * <p>This object's monitor guards all state. A thread allocates nothing between two tasks, so a
 * full heap does not end it. The queues are linked lists, which a failed allocation leaves intact.
 */
@SuppressWarnings("JdkObsolete")
final class Workers {
  static final int THREADS_FOR_A_GROUP = 64;
  private static final int MOST_IDLE = 64;

  private final Events events;

  /** The groups that have tasks. */
  private final Map<String, Group> groups = new HashMap<>();

  /** Has a group once for each further thread that it may have now. */
  private final Queue<Group> turns = new LinkedList<>();

  /** The threads that have no task, including those that are being started. */
  private int free;

  private boolean resident;

  /** At most one task waits here for each call in flight. */
  private static final class Group {
    final String name;
    final Queue<Runnable> tasks = new LinkedList<>();

    /** The threads that work for the group, and the turns that it is waiting with. */
    int threads;

    Group(String name) {
      this.name = name;
    }
  }

  Workers(Events events) {
    this.events = events;
  }

  /** If this method throws, the task will not run. */
  void execute(String groupName, Runnable task) {
    synchronized (this) {
      Group group = groups.get(groupName);
      if (group == null) {
        group = new Group(groupName);
        groups.put(groupName, group);
      }
      if (group.threads < THREADS_FOR_A_GROUP) {
        turns.add(group);
        group.threads++;
        notify();
      }
      group.tasks.add(task);
    }
    try {
      startIfNeeded();
    } catch (StackOverflowError tooDeep) {
      // The housekeeper starts the thread.
    }
  }

  /** While resident, one idle thread stays, for a time when the JVM can start no more. */
  void setResident(boolean stays) {
    synchronized (this) {
      resident = stays;
      notifyAll();
    }
    while (tryStart(stays ? 1 : 0)) {}
  }

  /** If the JVM cannot start a thread now, tasks wait for a free one or the next call. */
  void startIfNeeded() {
    while (tryStart(0)) {}
  }

  private boolean tryStart(int spare) {
    synchronized (this) {
      if (free >= turns.size() + spare) {
        return false;
      }
      free++;
    }
    boolean started = false;
    try {
      Threads.create("worker", this::work).start();
      started = true;
    } catch (VirtualMachineError noThreadNow) {
      // The housekeeper tries again.
    } finally {
      if (!started) {
        synchronized (this) {
          free--;
        }
      }
    }
    return started;
  }

  private void work() {
    for (Group group = awaitTurn(); group != null; group = awaitTurn()) {
      while (runNext(group)) {}
    }
  }

  /** Returns null when the thread is to end. */
  private synchronized @Nullable Group awaitTurn() {
    long idleSince = System.nanoTime();
    while (turns.isEmpty()) {
      boolean longIdle = System.nanoTime() - idleSince >= Threads.IDLE_NANOS;
      if (free > MOST_IDLE || (longIdle && (free > 1 || !resident))) {
        free--;
        return null;
      }
      try {
        // The resident thread has nothing to wake for but a task.
        wait(longIdle ? 0 : Threads.IDLE_NANOS / 1_000_000);
      } catch (Throwable interruptedOrOutOfMemory) {
        // Some applications interrupt every thread.
      }
    }
    free--;
    return turns.remove();
  }

  /** Returns false, and frees the thread, once the group has no task left. */
  private boolean runNext(Group group) {
    Runnable task;
    synchronized (this) {
      task = group.tasks.poll();
      if (task == null) {
        free++;
        if (--group.threads == 0) {
          groups.remove(group.name);
        }
        return false;
      }
    }
    try {
      Thread.interrupted(); // An interrupt that was meant for one task must not reach the next.
      task.run();
    } catch (Throwable fault) {
      events.fault("resilience-worker", fault);
    }
    return true;
  }
}
