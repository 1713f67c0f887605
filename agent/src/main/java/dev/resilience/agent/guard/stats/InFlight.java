package dev.resilience.agent.guard.stats;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * Counts the calls in flight, and knows how many have run for how long without keeping any of them.
 * Each tick notes how many calls it found. Only a call that outlasts a tick has to correct that
 * note.
 */
final class InFlight {
  private static final int MOST_NOTES = 48;
  private static final int NOT_FIRST = 2;
  private static final Note[] NONE = {};
  private static final AtomicLongFieldUpdater<InFlight> WORD =
      AtomicLongFieldUpdater.newUpdater(InFlight.class, "word");
  private static final AtomicIntegerFieldUpdater<InFlight> PEAK =
      AtomicIntegerFieldUpdater.newUpdater(InFlight.class, "peak");

  /**
   * The number of the latest note is in the high half, and the count in the low half. Being one
   * word, it tells each call exactly which notes have counted it.
   */
  private volatile long word;

  /** The most calls in flight since {@link #takePeak}. */
  private volatile int peak;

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

  /** Returns a mark to give to {@link #leave}. It is odd, and so never 0. */
  int enter() {
    long entry = WORD.incrementAndGet(this);
    int count = countOf(entry);
    if (count > peak) {
      PEAK.accumulateAndGet(this, count, Math::max);
    }
    return noteOf(entry) << 2 | (count == 1 ? 0 : NOT_FIRST) | 1;
  }

  /** Whether the call found no other in flight. Until it leaves, that is true of no other call. */
  static boolean cameFirst(int mark) {
    return (mark & (NOT_FIRST | 1)) == 1;
  }

  int peak() {
    return peak;
  }

  /** Returns the peak, and starts the next one from the calls in flight. */
  int takePeak() {
    return PEAK.getAndSet(this, count());
  }

  private static int countOf(long entry) {
    return (int) entry;
  }

  private static int noteOf(long entry) {
    return (int) (entry >>> 32);
  }

  void leave(int mark) {
    int noteAtEntry = mark >> 2;
    int noteAtExit = noteOf(WORD.getAndDecrement(this));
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
    return countOf(word);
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
    Note fresh = new Note(noteOf(word) + 1, now);
    kept.add(fresh);
    // The note is published before its number, so every call that it counts can find it.
    notes = kept.toArray(NONE);
    fresh.calls.addAndGet(countOf(WORD.addAndGet(this, 1L << 32)));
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
