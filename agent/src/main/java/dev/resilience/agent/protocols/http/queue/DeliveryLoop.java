package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.LimitsView;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Delivers one target's requests until none is left or no rule names their directory. It starts
 * each delivery when the {@link DeliveryOrder}, the {@link Pace} and the rule's limits all allow
 * it.
 */
@SuppressWarnings("try") // A lock is held for its block.
final class DeliveryLoop implements Runnable {
  private static final long PAUSE_NANOS = 250_000_000;
  private static final long AFTER_DISK_ERROR_NANOS = 1_000_000_000;
  private static final long SHORTEST_POLL_NANOS = 1_000_000;
  private static final long LONGEST_POLL_NANOS = 100_000_000;

  /**
   * An empty queue is watched for this long, since writes that failed a moment ago may still come.
   */
  private static final long LINGER_NANOS = 1_000_000_000;

  /**
   * The first name lookup and the first use of TLS fix settings for the whole JVM, so an
   * application that has made no HTTP call yet gets this long to make its own.
   */
  private static final long START_UP_NANOS = 3_000_000_000L;

  private static final long START_UP_TLS_NANOS = 30_000_000_000L;

  /** What came of trying to start the next delivery. */
  private enum Progress {
    MADE,
    NOT_YET,
    /** Delivery has to wait until the rules change. Another JVM may then take it over. */
    FORBIDDEN
  }

  private final RulebookView rulebook;
  private final Environment environment;
  private final DirectoryWatcher watcher;
  private final Store store;
  private final String targetKey;
  private final Pace pace = new Pace(System.nanoTime());
  private final Connections connections;
  private final Senders senders;
  private final Results results;

  /** Another JVM may deliver while the lock is not held, so each hold begins with a new order. */
  private DeliveryOrder order;

  /** No delivery starts before this time, which the rate limiter has set. */
  private long permitAt = System.nanoTime();

  private boolean hasPermit;
  private boolean settledAny;
  private long activeAt;
  private long publishedAt = System.nanoTime() - PAUSE_NANOS;

  DeliveryLoop(RulebookView rulebook, DirectoryWatcher watcher, Store store, String targetKey) {
    this.rulebook = rulebook;
    this.environment = rulebook.environment;
    this.watcher = watcher;
    this.store = store;
    this.targetKey = targetKey;
    this.order = new DeliveryOrder(store, targetKey);
    this.connections = new Connections(environment);
    this.senders = new Senders(environment, targetKey);
    this.results = new Results(pace, connections, watcher.serverErrors(store, targetKey));
  }

  @Override
  public void run() {
    CallStack.beginOwnCalls(); // No rule ever covers this thread.
    while (!rules().isEmpty()) {
      long pause = PAUSE_NANOS;
      try (LockedFile lock = store.tryLockTarget(targetKey)) {
        if (lock != null ? drain() : !store.isBusy(targetKey)) {
          return;
        }
      } catch (IOException e) {
        watcher.logFailure(store, e);
        pause = AFTER_DISK_ERROR_NANOS;
      }
      if (!rules().isEmpty()) {
        Threads.pause(pause);
      }
    }
  }

  /**
   * Returns whether the queue is empty. No delivery outlasts this method, and so the target's lock.
   */
  private boolean drain() throws IOException {
    order = new DeliveryOrder(store, targetKey);
    try {
      return deliverAll();
    } finally {
      senders.awaitAll();
      connections.close();
      settleEnded();
    }
  }

  private boolean deliverAll() throws IOException {
    activeAt = System.nanoTime();
    while (true) {
      settleEnded();
      Progress progress = startNext();
      if (progress == Progress.FORBIDDEN) {
        return false;
      }
      long now = System.nanoTime();
      if (now - publishedAt >= PAUSE_NANOS) {
        publishStatus();
      }
      if (progress == Progress.MADE) {
        activeAt = now;
        continue;
      }
      long wait = waitNanos(now);
      if (order.isEmpty()
          && wait <= 0
          && now - activeAt > LINGER_NANOS
          && !store.isBusy(targetKey)) {
        logEmpty();
        return true;
      }
      connections.closeExpired();
      // Other JVMs cannot wake this thread, so it looks for new requests often while it is busy.
      long poll = wait > 0 ? wait : Math.max(SHORTEST_POLL_NANOS, (now - activeAt) / 4);
      senders.awaitAny(Math.min(poll, LONGEST_POLL_NANOS));
    }
  }

  private long waitNanos(long now) {
    return Math.max(pace.waitNanos(now), permitAt - now);
  }

  /** If the disk fails, the other deliveries that have ended are still settled. */
  private void settleEnded() throws IOException {
    IOException failure = null;
    for (Delivery ended = senders.pollEnded(); ended != null; ended = senders.pollEnded()) {
      try {
        settle(ended);
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private void settle(Delivery ended) throws IOException {
    TargetStatus before = pace.status();
    Entry remaining = results.settle(ended, senders.inFlight() + 1);
    if (remaining == null) {
      order.remove(ended.place);
      settledAny = true;
    } else {
      order.putBack(ended.place, remaining);
    }
    activeAt = System.nanoTime();
    if (before.isFailing != pace.isFailing() || before.latencyNanos == 0) {
      publishStatus();
    }
  }

  private void publishStatus() {
    pace.status().publish(store, targetKey);
    publishedAt = System.nanoTime();
  }

  private Progress startNext() throws IOException {
    List<QueueRule> rules = rules();
    if (rules.stream().noneMatch(candidate -> candidate.rule.mode == Rule.Mode.ENFORCE)) {
      return Progress.FORBIDDEN;
    }
    if (waitNanos(System.nanoTime()) > 0 || senders.inFlight() >= pace.atOnce()) {
      return Progress.NOT_YET;
    }
    order.refill(watcher.listingSize());
    DeliveryOrder.Place place = order.next();
    if (place == null) {
      return Progress.NOT_YET;
    }
    try {
      return start(place, RequestFormat.read(place.entry.file), rules);
    } catch (NoSuchFileException removedByHand) {
      order.remove(place);
      return Progress.MADE;
    } catch (RequestFormat.UnreadableException e) {
      return setAside(place, rules.get(0), Entry.State.UNREADABLE, String.valueOf(e.getMessage()));
    }
  }

  private Progress start(DeliveryOrder.Place place, StoredRequest request, List<QueueRule> rules)
      throws IOException {
    QueueRule owner = QueueRule.inChargeOf(request, rules);
    if (owner == null) {
      logOwnerless(request);
      return Progress.FORBIDDEN;
    }
    if (!owner.mayDeliver(request, rulebook.current()) || !hasApplicationStarted(request)) {
      return Progress.FORBIDDEN;
    }
    boolean repeatable = owner.toleratesLateArrival(request);
    if (place.entry.state == Entry.State.SENDING && !repeatable) {
      return setAside(
          place,
          owner,
          Entry.State.UNCERTAIN,
          "it was being sent when its delivery broke off, and is not safe to repeat");
    }
    if (System.currentTimeMillis() - place.entry.sinceMillis
        > TimeUnit.NANOSECONDS.toMillis(Environment.nanos(owner.settings.maxAge))) {
      return setAside(place, owner, Entry.State.EXPIRED, "it is older than maxAge");
    }
    if (senders.inFlight() >= owner.maxConcurrentCalls(request)
        || !senders.hasRoomFor(request)
        || !takePermit(place, request, owner)) {
      return Progress.NOT_YET;
    }
    if (pace.hasJustFailed()) {
      place.delayNanos = 0; // The time of an outage is no part of the target's latency.
    }
    order.markInFlight(place);
    senders.start(
        new Delivery(connections, place, request, owner, !repeatable && results.needsProbe()));
    return Progress.MADE;
  }

  /**
   * A delivery books its permit as far ahead as a direct call may. That wait counts as latency,
   * since it would have slowed a direct writer too.
   */
  private boolean takePermit(DeliveryOrder.Place place, StoredRequest request, QueueRule owner) {
    LimitsView limiter = owner.limits(request);
    if (limiter == null || hasPermit) {
      hasPermit = false;
      return true;
    }
    long wait = limiter.reservePermit();
    if (wait == 0) {
      return true;
    }
    hasPermit = wait > 0;
    place.delayNanos += Math.max(0, wait);
    permitAt = System.nanoTime() + (hasPermit ? wait : limiter.nanosUntilPermit());
    return false;
  }

  private Progress setAside(
      DeliveryOrder.Place place, QueueRule owner, Entry.State state, String why)
      throws IOException {
    owner.setAside(place.entry, state, why);
    order.remove(place);
    settledAny = true;
    return Progress.MADE;
  }

  private void logEmpty() {
    List<QueueRule> rules = rules();
    if (settledAny && !rules.isEmpty()) {
      Path folder = store.folder(targetKey, Entry.State.WAITING);
      rules.get(0).log(Level.INFO, "is empty again: " + folder);
    }
  }

  private void logOwnerless(StoredRequest request) {
    String what = "queue leaves the requests for " + request.target() + " in " + store.root;
    String why = " waiting, since no rule with that directory names their host";
    environment.events.emitOnce(Event.of(Level.WARN, "queue", what + why));
  }

  private boolean hasApplicationStarted(StoredRequest request) {
    return environment.now() > (request.isSecure() ? START_UP_TLS_NANOS : START_UP_NANOS)
        || rulebook.current().of(Kinds.HTTP).stream().anyMatch(active -> active.hasGuards());
  }

  private List<QueueRule> rules() {
    return watcher.directories().getOrDefault(store.root, Collections.emptyList());
  }
}
