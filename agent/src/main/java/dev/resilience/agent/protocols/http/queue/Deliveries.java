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
 * Watches the directories that the rules in force name, and starts a courier for each lane that has
 * requests, whoever stored them.
 */
final class Deliveries {
  private static final long POLL_NANOS = 200_000_000;
  private static final long IDLE_POLL_NANOS = 1_000_000_000;
  private static final int MAX_COURIERS = 256;

  /** A listed request takes about this much of the heap. */
  private static final int LISTED_BYTES = 1024;

  private static final int MAX_LISTED = 1000;

  /** Lets a request that is in flight end, so that it need not be set aside. */
  private static final long CLOSE_MILLIS = 2000;

  private static volatile @Nullable Thread watcher;

  private final RulebookView rulebook;
  private final Environment environment;
  private volatile boolean closed;
  private final Map<Path, Thread> couriers = new ConcurrentHashMap<>();
  private final Map<Path, ServerErrors> serverErrors = new ConcurrentHashMap<>();
  private final Census census;

  private Deliveries(RulebookView rulebook) {
    this.rulebook = rulebook;
    this.environment = rulebook.environment;
    this.census = new Census(environment);
  }

  /** Starts the watching thread, which follows reloads by itself. */
  static Deliveries start(RulebookView rulebook) {
    Deliveries deliveries = new Deliveries(rulebook);
    Thread thread = Threads.lasting("queue", deliveries::watch);
    watcher = thread;
    Threads.start(thread);
    return deliveries;
  }

  /** Has the directories looked at now, since a backlog has just begun. */
  static void wake() {
    LockSupport.unpark(watcher);
  }

  private void watch() {
    Runnable look = unguarded(this::look);
    while (!closed) {
      look.run();
      // A backlog that begins here ends the pause, so an idle watcher looks only for another JVM's.
      Threads.pause(couriers.isEmpty() ? IDLE_POLL_NANOS : POLL_NANOS);
    }
  }

  private void look() {
    couriers.values().removeIf(courier -> !courier.isAlive());
    Map<Path, List<QueueRule>> directories = directories();
    for (Path directory : directories.keySet()) {
      Store store = new Store(directory);
      try {
        for (String lane : store.lanes(Entry.State.WAITING)) {
          Path line = store.folder(lane, Entry.State.WAITING);
          if (!couriers.containsKey(line) && couriers.size() < MAX_COURIERS && store.isBusy(lane)) {
            // If a courier ends with a fault, the next look starts another.
            Thread courier =
                Threads.create(
                    "queue-" + lane, unguarded(new Courier(rulebook, this, store, lane)));
            courier.start();
            couriers.put(line, courier);
          }
        }
      } catch (IOException e) {
        complain(store, e);
      }
    }
    census.takeIfDue(directories, this::complain);
  }

  private Runnable unguarded(Runnable work) {
    return environment.contained(
        () -> {
          CallStack stack = CallStack.beginOwnCalls();
          try {
            work.run();
          } finally {
            stack.endOwnCalls();
          }
        });
  }

  /** Returns the queues of the rules in force, or none once delivery has been closed. */
  Map<Path, List<QueueRule>> directories() {
    return closed
        ? Collections.emptyMap()
        : rulebook.current().derive(Directories.class, Directories::new).rules;
  }

  /** Returns what is known of a lane's target. That outlasts each backlog and its courier. */
  ServerErrors serverErrors(Store store, String lane) {
    if (serverErrors.size() > MAX_COURIERS) {
      serverErrors.clear();
    }
    return serverErrors.computeIfAbsent(store.root.resolve(lane), absent -> new ServerErrors());
  }

  /** How many requests of its line each courier may keep in memory. */
  int listingSize() {
    return Math.max(
        16, HeapBudget.SMALL_CACHE.count(LISTED_BYTES * (1L + couriers.size()), MAX_LISTED));
  }

  void complain(Store store, IOException failure) {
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
    couriers.values().forEach(LockSupport::unpark);
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(CLOSE_MILLIS);
    try {
      for (Thread courier : couriers.values()) {
        TimeUnit.NANOSECONDS.timedJoin(courier, end - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static final class Directories {
    final Map<Path, List<QueueRule>> rules;

    Directories(ActiveRules active) {
      rules = QueueRule.byDirectory(active);
    }
  }
}
