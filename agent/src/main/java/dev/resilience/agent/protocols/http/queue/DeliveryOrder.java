package dev.resilience.agent.protocols.http.queue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The first waiting requests of one target, in memory. It says which request may leave next: they
 * leave in the order in which they were stored, and each waits for all in flight whose callers'
 * calls did not overlap its own. One delivery loop owns an instance.
 */
final class DeliveryOrder {
  /** A waiting request, and how its deliveries have gone so far. */
  static final class Place {
    Entry entry;
    private CallSpan span = CallSpan.UNKNOWN;

    /** How long it has held up later requests to a healthy target, without being delivered. */
    long delayNanos;

    /** How often the target has answered it with an error such as 500, and when first. */
    int serverErrors;

    long firstServerErrorAt;

    /** Whether the outcome of an earlier delivery is unknown. */
    boolean mayBeRunning;

    private Place(Entry entry) {
      this.entry = entry;
      this.mayBeRunning = entry.state == Entry.State.SENDING;
    }
  }

  private final Store store;
  private final String targetKey;
  private final TreeSet<Place> waiting =
      new TreeSet<>(Comparator.comparing(place -> place.entry, Entry.IN_ORDER));
  private final List<Place> inFlight = new ArrayList<>();

  DeliveryOrder(Store store, String targetKey) {
    this.store = store;
    this.targetKey = targetKey;
  }

  boolean isEmpty() {
    return waiting.isEmpty() && inFlight.isEmpty();
  }

  /** Reads up to this many further requests from the disk, once none is left in memory. */
  void refill(int most) throws IOException {
    if (!waiting.isEmpty()) {
      return;
    }
    Set<Long> leaving = new HashSet<>();
    inFlight.forEach(place -> leaving.add(place.entry.number));
    for (Entry entry : store.front(targetKey, most + inFlight.size())) {
      if (!leaving.contains(entry.number)) {
        waiting.add(new Place(entry));
      }
    }
    if (waiting.isEmpty()) {
      return;
    }
    // A hold that ended early is on record before its writer's next request is in the queue. So the
    // spans are read after the listing, and those in flight are read again.
    try (History history = new History()) {
      inFlight.forEach(place -> place.span = history.spanOf(place.entry));
      waiting.forEach(place -> place.span = history.spanOf(place.entry));
    }
  }

  /** The first request that waits; null if there is none, or it may not leave yet. */
  @Nullable Place next() {
    Place first = waiting.isEmpty() ? null : waiting.first();
    return first != null && inFlight.stream().allMatch(other -> other.span.overlaps(first.span))
        ? first
        : null;
  }

  void markInFlight(Place place) {
    waiting.remove(place);
    inFlight.add(place);
  }

  /** Forgets a request that has been delivered or set aside. */
  void remove(Place place) {
    waiting.remove(place);
    inFlight.remove(place);
  }

  /** Gives a request that was in flight its old place back. */
  void putBack(Place place, Entry entry) {
    inFlight.remove(place);
    place.entry = entry;
    waiting.add(place);
  }
}
