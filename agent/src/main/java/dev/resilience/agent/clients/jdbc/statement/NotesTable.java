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
 * slots that go with that thread. Only those that find no room, or change threads, are hashed.
 *
 * <p>A statement that one thread made, another closed, and a cache hands out again may have two
 * sets of notes, so whatever must be known of it is written to {@link #all} of them.
 */
final class NotesTable {
  static final int STRIPES = 128;
  static final int SLOTS_IN_A_STRIPE = 8;

  /** Keeps stripes on cache lines of their own. */
  private static final int SPACING = 32;

  private final AtomicReferenceArray<@Nullable StatementNotes> slots =
      new AtomicReferenceArray<>(STRIPES * SPACING);
  private final WeakIdentityMap<Object, StatementNotes> hashed = new WeakIdentityMap<>();

  private static int ownStripe() {
    return (int) (Thread.currentThread().getId() & (STRIPES - 1)) * SPACING;
  }

  /** Finds the notes that the current thread has made or looked for. */
  @Nullable StatementNotes ofThisThread(Object statement) {
    StatementNotes own = in(ownStripe(), statement);
    return own != null || hashed.isEmpty() ? own : hashed.get(statement);
  }

  private @Nullable StatementNotes in(int stripe, Object statement) {
    for (int slot = stripe; slot < stripe + SLOTS_IN_A_STRIPE; slot++) {
      StatementNotes notes = slots.get(slot);
      if (notes != null && notes.get() == statement) {
        return notes;
      }
    }
    return null;
  }

  /** Finds the notes whichever thread has made them. Only the first look takes a search. */
  @Nullable StatementNotes ofAnyThread(Object statement) {
    StatementNotes own = ofThisThread(statement);
    if (own != null) {
      return own;
    }
    List<StatementNotes> far = all(statement);
    return far.isEmpty() ? null : hashed.putIfAbsent(statement, far.get(0));
  }

  List<StatementNotes> all(Object statement) {
    List<StatementNotes> found = new ArrayList<>(1);
    for (int first = 0; first < slots.length(); first += SPACING) {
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

  /** Makes notes for a statement for which {@link #ofThisThread} has found none. */
  StatementNotes add(Object statement) {
    StatementNotes notes = new StatementNotes(statement);
    int first = ownStripe();
    for (int slot = first; slot < first + SLOTS_IN_A_STRIPE; slot++) {
      StatementNotes old = slots.get(slot);
      if ((old == null || old.get() == null) && slots.compareAndSet(slot, old, notes)) {
        return notes;
      }
    }
    return hashed.putIfAbsent(statement, notes);
  }

  /** Removes what {@link #ofThisThread} has found, which would lengthen the collector's pauses. */
  void remove(Object statement, StatementNotes notes) {
    int first = ownStripe();
    for (int slot = first; slot < first + SLOTS_IN_A_STRIPE; slot++) {
      if (slots.get(slot) == notes) {
        slots.compareAndSet(slot, notes, null);
        return;
      }
    }
    hashed.remove(statement);
  }
}
