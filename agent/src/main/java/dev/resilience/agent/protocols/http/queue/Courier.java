package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Threads;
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
 * Delivers one lane until it is empty or no rule names its directory. The courier's thread starts
 * each delivery when the {@link Line}, the {@link Pace} and the rule's limits all allow it.
 */
@SuppressWarnings("try") // A lock is held for its block.
final class Courier implements Runnable {
  private static final long PAUSE_NANOS = 250_000_000;
  private static final long AFTER_DISK_ERROR_NANOS = 1_000_000_000;
  private static final long SHORTEST_POLL_NANOS = 1_000_000;
  private static final long LONGEST_POLL_NANOS = 100_000_000;

  /**
   * An empty line is watched for this long, since writes that failed a moment ago may still come.
   */
  private static final long LINGER_NANOS = 1_000_000_000;

  /**
   * The first name lookup and the first use of TLS fix settings for the whole JVM, so an
   * application that has made no HTTP call yet gets this long to make its own.
   */
  private static final long SETTLE_NANOS = 3_000_000_000L;

  private static final long SETTLE_TLS_NANOS = 30_000_000_000L;

  /** What came of trying to start the next delivery. */
  private enum Progress {
    MADE,
    NOT_YET,
    /** The line has to wait for other rules. Another JVM may then take it over. */
    FORBIDDEN
  }

  private final RulebookView rulebook;
  private final Environment environment;
  private final Deliveries deliveries;
  private final Store store;
  private final String lane;
  private final Pace pace = new Pace(System.nanoTime());
  private final Connections connections;
  private final Senders senders;
  private final Results results;

  /** No delivery starts before this time, which the rate limiter has set. */
  private long permitAt = System.nanoTime();

  private boolean hasPermit;
  private boolean settledAny;
  private long activeAt;
  private long publishedAt = System.nanoTime() - PAUSE_NANOS;

  Courier(RulebookView rulebook, Deliveries deliveries, Store store, String lane) {
    this.rulebook = rulebook;
    this.environment = rulebook.environment;
    this.deliveries = deliveries;
    this.store = store;
    this.lane = lane;
    this.connections = new Connections(environment);
    this.senders = new Senders(environment, lane);
    this.results =
        new Results(environment, store, pace, connections, deliveries.serverErrors(store, lane));
  }

  @Override
  public void run() {
    while (!rules().isEmpty()) {
      long pause = PAUSE_NANOS;
      try (LockedFile lock = store.tryLockLane(lane)) {
        if (lock != null ? drain() : !store.isBusy(lane)) {
          return;
        }
      } catch (IOException e) {
        deliveries.complain(store, e);
        pause = AFTER_DISK_ERROR_NANOS;
      }
      if (!rules().isEmpty()) {
        Threads.pause(pause);
      }
    }
  }

  /**
   * Returns whether the line is empty. No delivery outlasts this method, and so the lane's lock.
   */
  private boolean drain() throws IOException {
    Line line = new Line(store, lane);
    try {
      return deliverAll(line);
    } finally {
      senders.awaitAll();
      connections.close();
      settleEnded(line);
    }
  }

  private boolean deliverAll(Line line) throws IOException {
    activeAt = System.nanoTime();
    while (true) {
      settleEnded(line);
      Progress progress = startNext(line);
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
      if (line.isEmpty() && wait <= 0 && now - activeAt > LINGER_NANOS && !store.isBusy(lane)) {
        sayEmpty();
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
  private void settleEnded(Line line) throws IOException {
    IOException failure = null;
    for (Delivery ended = senders.pollEnded(); ended != null; ended = senders.pollEnded()) {
      try {
        settle(line, ended);
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private void settle(Line line, Delivery ended) throws IOException {
    TargetStatus before = pace.status();
    Entry remaining = results.settle(ended, senders.inFlight() + 1);
    if (remaining == null) {
      line.remove(ended.place);
      settledAny = true;
    } else {
      line.putBack(ended.place, remaining);
    }
    activeAt = System.nanoTime();
    if (before.isFailing != pace.isFailing() || before.latencyNanos == 0) {
      publishStatus();
    }
  }

  private void publishStatus() {
    pace.status().publish(store, lane);
    publishedAt = System.nanoTime();
  }

  private Progress startNext(Line line) throws IOException {
    List<QueueRule> rules = rules();
    if (rules.stream().noneMatch(candidate -> candidate.rule.mode == Rule.Mode.ENFORCE)) {
      return Progress.FORBIDDEN;
    }
    if (waitNanos(System.nanoTime()) > 0 || senders.inFlight() >= pace.atOnce()) {
      return Progress.NOT_YET;
    }
    line.refill(deliveries.listingSize());
    Line.Place place = line.next();
    if (place == null) {
      return Progress.NOT_YET;
    }
    try {
      return start(line, place, RequestFormat.read(place.entry.file), rules);
    } catch (NoSuchFileException removedByHand) {
      line.remove(place);
      return Progress.MADE;
    } catch (RequestFormat.UnreadableException e) {
      return setAside(
          line, place, rules.get(0), Entry.State.UNREADABLE, String.valueOf(e.getMessage()));
    }
  }

  private Progress start(Line line, Line.Place place, StoredRequest request, List<QueueRule> rules)
      throws IOException {
    QueueRule owner = QueueRule.inChargeOf(request, rules);
    if (owner == null) {
      sayOwnerless(request);
      return Progress.FORBIDDEN;
    }
    if (!owner.mayDeliver(request, rulebook.current()) || !hasSettled(request)) {
      return Progress.FORBIDDEN;
    }
    boolean repeatable = owner.toleratesLateArrival(request);
    if (place.entry.state == Entry.State.SENDING && !repeatable) {
      return setAside(
          line,
          place,
          owner,
          Entry.State.UNCERTAIN,
          "it was being sent when its delivery broke off, and is not safe to repeat");
    }
    if (System.currentTimeMillis() - place.entry.sinceMillis
        > TimeUnit.NANOSECONDS.toMillis(Environment.nanos(owner.settings.maxAge))) {
      return setAside(line, place, owner, Entry.State.EXPIRED, "it is older than maxAge");
    }
    if (senders.inFlight() >= owner.maxConcurrentCalls(request)
        || !senders.hasRoomFor(request)
        || !takePermit(place, request, owner)) {
      return Progress.NOT_YET;
    }
    if (pace.hasJustFailed()) {
      place.delayNanos = 0; // The time of an outage is no part of the target's latency.
    }
    line.markInFlight(place);
    senders.start(
        new Delivery(
            store, connections, place, request, owner, !repeatable && results.needsProbe()));
    return Progress.MADE;
  }

  /**
   * A delivery books its permit as far ahead as a direct call may. That wait counts as latency,
   * since it would have slowed a direct writer too.
   */
  private boolean takePermit(Line.Place place, StoredRequest request, QueueRule owner) {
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
      Line line, Line.Place place, QueueRule owner, Entry.State state, String why)
      throws IOException {
    results.setAside(place.entry, owner, state, why);
    line.remove(place);
    settledAny = true;
    return Progress.MADE;
  }

  private void sayEmpty() {
    List<QueueRule> rules = rules();
    if (settledAny && !rules.isEmpty()) {
      Path folder = store.folder(lane, Entry.State.WAITING);
      rules.get(0).say(environment, Level.INFO, "is empty again: " + folder);
    }
  }

  private void sayOwnerless(StoredRequest request) {
    String what = "queue leaves the requests for " + request.target() + " in " + store.root;
    String why = " waiting, since no rule with that directory names their host";
    environment.events.emitOnce(Event.of(Level.WARN, "queue", what + why));
  }

  private boolean hasSettled(StoredRequest request) {
    return environment.now() > (request.isSecure() ? SETTLE_TLS_NANOS : SETTLE_NANOS)
        || rulebook.current().of(Kinds.HTTP).stream().anyMatch(active -> active.hasGuards());
  }

  private List<QueueRule> rules() {
    return deliveries.directories().getOrDefault(store.root, Collections.emptyList());
  }
}
