package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.rules.LogSettings.Level;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Watches the directories that the rules in force name, and starts a {@link DeliveryLoop} for each
 * target that has requests, whoever stored them.
 */
final class DirectoryWatcher {
  private static final long POLL_NANOS = 200_000_000;
  private static final long IDLE_POLL_NANOS = 1_000_000_000;
  private static final int MAX_LOOPS = 256;

  /** A listed request takes about this much of the heap. */
  private static final int LISTED_BYTES = 1024;

  private static final int MAX_LISTED = 1000;

  /** A request that ends within this time of the JVM's shutdown need not be set aside. */
  private static final long CLOSE_NANOS = 2_000_000_000L;

  private static volatile @Nullable Thread watchingThread;

  private final RulebookView rulebook;
  private final Environment environment;
  private volatile boolean closed;
  private final Map<Path, Thread> loops = new ConcurrentHashMap<>();
  private final Map<Path, ServerErrors> serverErrors = new ConcurrentHashMap<>();
  private final DepthCounter depthCounter;

  private DirectoryWatcher(RulebookView rulebook) {
    this.rulebook = rulebook;
    this.environment = rulebook.environment;
    this.depthCounter = new DepthCounter(environment);
  }

  /** Starts the watching thread, which follows reloads by itself. */
  static DirectoryWatcher start(RulebookView rulebook) {
    DirectoryWatcher watcher = new DirectoryWatcher(rulebook);
    Thread thread = Threads.lasting("queue", watcher::watch);
    watchingThread = thread;
    Threads.start(thread);
    return watcher;
  }

  /** Has the directories looked at now, since a backlog has just begun. */
  static void wake() {
    LockSupport.unpark(watchingThread);
  }

  private void watch() {
    CallStack.beginOwnCalls(); // No rule ever covers this thread.
    Runnable look = environment.contained(this::look);
    while (!closed) {
      look.run();
      // A backlog that begins here ends the pause, so an idle watcher looks only for another JVM's.
      Threads.pause(loops.isEmpty() ? IDLE_POLL_NANOS : POLL_NANOS);
    }
  }

  private void look() {
    loops.values().removeIf(loop -> !loop.isAlive());
    Map<Path, List<QueueRule>> directories = directories();
    for (Path directory : directories.keySet()) {
      Store store = new Store(directory);
      try {
        for (String targetKey : store.targetKeys(Entry.State.WAITING)) {
          Path folder = store.folder(targetKey, Entry.State.WAITING);
          if (!loops.containsKey(folder) && loops.size() < MAX_LOOPS && store.isBusy(targetKey)) {
            // If a loop ends with a fault, the next look starts another.
            Runnable work = new DeliveryLoop(rulebook, this, store, targetKey);
            Thread loop = Threads.create("queue-" + targetKey, environment.contained(work));
            loop.start();
            loops.put(folder, loop);
          }
        }
      } catch (IOException e) {
        logFailure(store, e);
      }
    }
    depthCounter.countIfDue(directories, this::logFailure);
  }

  /** Returns the queues of the rules in force, or none once delivery has been closed. */
  Map<Path, List<QueueRule>> directories() {
    return closed
        ? Collections.emptyMap()
        : rulebook.current().derive(Directories.class, Directories::new).rules;
  }

  /** Returns what is known of a target. That outlasts each backlog and its delivery loop. */
  ServerErrors serverErrors(Store store, String targetKey) {
    if (serverErrors.size() > MAX_LOOPS) {
      serverErrors.clear();
    }
    return serverErrors.computeIfAbsent(
        store.root.resolve(targetKey), absent -> new ServerErrors());
  }

  /** How many requests each delivery loop may keep in memory. */
  int listingSize() {
    return Math.max(
        16, HeapBudget.SMALL_CACHE.count(LISTED_BYTES * (1L + loops.size()), MAX_LISTED));
  }

  void logFailure(Store store, IOException failure) {
    environment.events.emitOnce(
        Event.of(
            Level.ERROR,
            "queue",
            "queue cannot work on "
                + store.root
                + ", and keeps trying: "
                + NotQueuedException.describe(failure)));
  }

  /** Starts no further request, and waits a moment for those in flight. */
  void close() {
    closed = true;
    loops.values().forEach(LockSupport::unpark);
    long end = System.nanoTime() + CLOSE_NANOS;
    try {
      for (Thread loop : loops.values()) {
        TimeUnit.NANOSECONDS.timedJoin(loop, end - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Directories {
    final Map<Path, List<QueueRule>> rules;

    Directories(ActiveRules active) {
      rules = QueueRule.byDirectory(active, environment.events);
    }
  }
}
