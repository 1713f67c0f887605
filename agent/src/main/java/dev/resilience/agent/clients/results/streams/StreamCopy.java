package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.clients.method.objects.Footprint;
import dev.resilience.agent.clients.method.objects.OneShot;
import dev.resilience.agent.runtime.HeapBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The copy of a stream that {@code lastGood} keeps, once it is complete. */
final class StreamCopy {
  static final int MOST = 1000;

  private final Consumer<@Nullable List<Object>> keep;
  private final HeapBudget.Reservation room = HeapBudget.BODIES.reserveFor(this);
  private @Nullable List<Object> all = new ArrayList<>();

  /** {@code keep} gets null for a stream that cannot be kept. */
  StreamCopy(Consumer<@Nullable List<Object>> keep) {
    this.keep = keep;
  }

  void add(@Nullable Object element) {
    if (all != null
        && element != null
        && all.size() < MOST
        && !OneShot.is(element)
        && hasRoomFor(element)) {
      all.add(element);
    } else {
      all = null;
      room.release();
    }
  }

  private boolean hasRoomFor(Object element) {
    long size = Footprint.of(element, HeapBudget.BODIES.bytes);
    return size != Footprint.TOO_LARGE && room.tryGrow(size);
  }

  void complete() {
    room.release();
    keep.accept(all);
  }
}
