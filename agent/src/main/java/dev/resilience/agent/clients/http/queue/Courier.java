package dev.resilience.agent.clients.http.queue;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Event;
import dev.resilience.agent.guard.Rulebook;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** Delivers one lane, a request at a time, until it is empty or no rule names its directory. */
@SuppressWarnings("try") // A lock is held for its block.
final class Courier implements Runnable {
  private static final long PAUSE_NANOS = 250_000_000;
  private static final long AFTER_DISK_ERROR_NANOS = 1_000_000_000;

  /**
   * The first name lookup and the first use of TLS fix settings for the whole JVM, so an
   * application that has made no HTTP call yet gets this long to make its own.
   */
  private static final long SETTLE_NANOS = 3_000_000_000L;

  private static final long SETTLE_TLS_NANOS = 30_000_000_000L;

  private final Rulebook rulebook;
  private final Environment environment;
  private final Deliveries deliveries;
  private final Store store;
  private final String lane;
  private final Handover handover;

  Courier(Rulebook rulebook, Deliveries deliveries, Store store, String lane) {
    this.rulebook = rulebook;
    this.environment = rulebook.environment;
    this.deliveries = deliveries;
    this.store = store;
    this.lane = lane;
    this.handover = new Handover(environment, store);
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
      deliveries.pause(pause);
    }
  }

  /** Returns false if the line has to wait for other rules. Another JVM may then take it over. */
  private boolean drain() throws IOException {
    boolean any = false;
    for (Collection<Entry> front = store.front(lane); !front.isEmpty(); front = store.front(lane)) {
      for (Entry entry : front) {
        if (!settle(entry)) {
          return false;
        }
        any = true;
      }
    }
    List<QueueRule> rules = rules();
    if (any && !rules.isEmpty()) {
      handover.say(
          Level.INFO,
          rules.get(0).rule,
          "is empty again: " + store.folder(lane, Entry.State.WAITING));
    }
    return true;
  }

  /** Returns whether the request has left the line. */
  private boolean settle(Entry first) throws IOException {
    for (Entry entry = first; entry != null; ) {
      deliveries.pause(handover.waitNanos());
      List<QueueRule> rules = rules();
      if (rules.stream().noneMatch(candidate -> candidate.rule.mode == Rule.Mode.ENFORCE)) {
        return false;
      }
      StoredRequest request;
      try {
        request = RequestFormat.read(entry.file);
      } catch (NoSuchFileException removedByHand) {
        return true;
      } catch (RequestFormat.UnreadableException e) {
        handover.setAside(
            entry, rules.get(0).rule, Entry.State.UNREADABLE, String.valueOf(e.getMessage()));
        return true;
      }
      QueueRule owner = QueueRule.inChargeOf(request, rules);
      if (owner == null) {
        environment.events.emitOnce(
            Event.of(
                Level.WARN,
                "queue",
                "queue leaves the requests for "
                    + request.target()
                    + " in "
                    + store.root
                    + " waiting, since no rule with that directory names their host"));
        return false;
      }
      if (!owner.mayDeliver(request, rulebook.current()) || !hasSettled(request)) {
        return false;
      }
      entry = handover.attempt(entry, request, owner);
    }
    return true;
  }

  private boolean hasSettled(StoredRequest request) {
    return environment.now() > (request.isSecure() ? SETTLE_TLS_NANOS : SETTLE_NANOS)
        || rulebook.current().http.stream().anyMatch(active -> !active.guards().isEmpty());
  }

  private List<QueueRule> rules() {
    return deliveries.directories().getOrDefault(store.root, Collections.emptyList());
  }
}
