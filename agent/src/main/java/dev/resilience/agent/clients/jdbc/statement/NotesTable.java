package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Finds the notes of each statement, and keeps none alive.
 *
 * <p>A new object's first identity hash is a call into the JVM, which can cost more than all the
 * rest of a guard. Most statements live and die on one thread, so their notes take one of a few
 * places that go with that thread. Only those that find no room, or change threads, are hashed.
 *
 * <p>A statement that one thread made, another closed, and a cache hands out again may have two
 * sets of notes, so whatever must be known of it is written to {@link #all} of them.
 */
final class NotesTable {
  static final int STRETCHES = 128;
  static final int PLACES_IN_A_STRETCH = 8;

  /** Keeps stretches on cache lines of their own. */
  private static final int SPACING = 32;

  private final AtomicReferenceArray<@Nullable StatementNotes> places =
      new AtomicReferenceArray<>(STRETCHES * SPACING);
  private final WeakIdentityMap<Object, StatementNotes> hashed = new WeakIdentityMap<>();

  private static int ownStretch() {
    return (int) (Thread.currentThread().getId() & (STRETCHES - 1)) * SPACING;
  }

  /** Finds the notes that the current thread has made or looked for. */
  @Nullable StatementNotes near(Object statement) {
    StatementNotes own = in(ownStretch(), statement);
    return own != null || hashed.isEmpty() ? own : hashed.get(statement);
  }

  private @Nullable StatementNotes in(int stretch, Object statement) {
    for (int place = stretch; place < stretch + PLACES_IN_A_STRETCH; place++) {
      StatementNotes notes = places.get(place);
      if (notes != null && notes.get() == statement) {
        return notes;
      }
    }
    return null;
  }

  /** Finds any thread's. That takes a search, but only the first time. */
  @Nullable StatementNotes anywhere(Object statement) {
    StatementNotes near = near(statement);
    if (near != null) {
      return near;
    }
    List<StatementNotes> far = all(statement);
    return far.isEmpty() ? null : hashed.putIfAbsent(statement, far.get(0));
  }

  List<StatementNotes> all(Object statement) {
    List<StatementNotes> found = new ArrayList<>(1);
    for (int first = 0; first < places.length(); first += SPACING) {
      StatementNotes notes = in(first, statement);
      if (notes != null) {
        found.add(notes);
      }
    }
    StatementNotes other = hashed.get(statement);
    if (other != null) {
      found.add(other);
    }
    return found;
  }

  /** For a statement that has none {@link #near}. */
  StatementNotes add(Object statement) {
    StatementNotes notes = new StatementNotes(statement);
    int first = ownStretch();
    for (int place = first; place < first + PLACES_IN_A_STRETCH; place++) {
      StatementNotes old = places.get(place);
      if ((old == null || old.get() == null) && places.compareAndSet(place, old, notes)) {
        return notes;
      }
    }
    return hashed.putIfAbsent(statement, notes);
  }

  /**
   * For notes that were found {@link #near}. Those that are left for the collector to find lengthen
   * its pauses.
   */
  void remove(Object statement, StatementNotes notes) {
    int first = ownStretch();
    for (int place = first; place < first + PLACES_IN_A_STRETCH; place++) {
      if (places.get(place) == notes) {
        places.compareAndSet(place, notes, null);
        return;
      }
    }
    hashed.remove(statement);
  }
}
