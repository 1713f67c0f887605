package dev.resilience.agent.guard.stats;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the calls in flight, and knows how many have run for how long without keeping any of them.
 * Each tick notes how many calls it found. Only a call that outlasts a tick has to correct that
 * note.
 */
final class InFlight {
  private static final int MOST_NOTES = 48;
  private static final Note[] NONE = {};

  /**
   * The number of the latest note is in the high half, and the count in the low half. Being one
   * word, it tells each call exactly which notes have counted it.
   */
  private final AtomicLong word = new AtomicLong();

  /** The oldest comes first. Only the ticking thread replaces the array. */
  private volatile Note[] notes = NONE;

  /** The calls that one tick found in flight, and that have not ended since. */
  private static final class Note {
    final int number;
    final long takenAt;
    final AtomicInteger calls = new AtomicInteger();

    Note(int number, long takenAt) {
      this.number = number;
      this.takenAt = takenAt;
    }
  }

  /** Returns an entry, to be read with {@link #countOf} and {@link #noteOf}. */
  long enter() {
    return word.incrementAndGet();
  }

  static int countOf(long entry) {
    return (int) entry;
  }

  static int noteOf(long entry) {
    return (int) (entry >>> 32);
  }

  void leave(int noteAtEntry) {
    int noteAtExit = noteOf(word.getAndDecrement());
    if (noteAtExit != noteAtEntry) {
      correctNotes(noteAtEntry, noteAtExit);
    }
  }

  private void correctNotes(int after, int last) {
    for (Note note : notes) {
      if (note.number > after && note.number <= last) {
        note.calls.decrementAndGet();
      }
    }
  }

  int count() {
    return countOf(word.get());
  }

  void tick(long now) {
    if (count() == 0) {
      notes = NONE;
      return;
    }
    List<Note> kept = new ArrayList<>();
    int older = 0;
    for (Note note : notes) {
      int calls = note.calls.get();
      if (calls > older) {
        kept.add(note);
        older = calls;
      }
    }
    if (kept.size() == MOST_NOTES) {
      kept.remove(leastTelling(kept, now));
    }
    Note fresh = new Note(noteOf(word.get()) + 1, now);
    kept.add(fresh);
    // The note is published before its number, so every call that it counts can find it.
    notes = kept.toArray(NONE);
    fresh.calls.addAndGet(countOf(word.addAndGet(1L << 32)));
  }

  /** Dropping a note makes its calls seem as young as the next one's, and never older. */
  private static int leastTelling(List<Note> notes, long now) {
    int least = 1;
    double leastError = Double.MAX_VALUE;
    for (int i = 1; i < notes.size() - 1; i++) {
      long gap = notes.get(i + 1).takenAt - notes.get(i - 1).takenAt;
      double error = gap / (now - notes.get(i).takenAt + 1.0);
      if (error < leastError) {
        least = i;
        leastError = error;
      }
    }
    return least;
  }

  /** Counts the calls that were already in flight at this time. */
  int countSince(long time) {
    int calls = 0;
    for (Note note : notes) {
      calls = note.takenAt <= time ? note.calls.get() : calls;
    }
    return Math.max(0, Math.min(calls, count()));
  }

  /** The least that the oldest call has run; 0 if there is none. */
  long oldestNanos(long now) {
    for (Note note : notes) {
      if (note.calls.get() > 0) {
        return now - note.takenAt;
      }
    }
    return 0;
  }
}
