package dev.resilience.agent.runtime;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.lang.ref.SoftReference;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest good answers of one rule or method, by call. The oldest go first. Its monitor guards
 * it.
 *
 * <p>The answers are held softly, so the JVM drops them before the application runs out of heap.
 */
public final class LastGood {
  /** What the map and an {@link Answer} take for each entry, and a little for the key's parts. */
  private static final int ENTRY_BYTES = 256;

  private final LastGoodBudget budget;

  /** This field is null until the first answer is kept. */
  private volatile @Nullable SoftReference<Entries> held;

  private volatile long freshUntil;

  private static final class Entries {
    final Map<Object, Answer> oldestFirst = new LinkedHashMap<>();
    volatile long bytes;
  }

  public LastGood() {
    this(LastGoodBudget.SHARED);
  }

  LastGood(LastGoodBudget budget) {
    this.budget = budget;
  }

  /** An answer, which may be null. */
  public static final class Answer {
    public final @Nullable Object value;
    public final long givenAt;
    private final long size;

    /** The size is in bytes, and includes that of the key. */
    public Answer(@Nullable Object value, long givenAt, long size) {
      this.value = value;
      this.givenAt = givenAt;
      this.size = size + ENTRY_BYTES;
    }
  }

  /** The rule's {@code lastGood} entry, if it has one. */
  public static FallbackSettings.@Nullable LastGood settingsOf(Rule rule) {
    for (int i = 0; i < rule.fallback.size(); i++) {
      if (rule.fallback.get(i) instanceof FallbackSettings.LastGood) {
        return (FallbackSettings.LastGood) rule.fallback.get(i);
      }
    }
    return null;
  }

  /** An answer that is too large for the budget is not kept, and neither is the one before it. */
  public void put(Object call, Answer answer, FallbackSettings.LastGood settings) {
    if (answer.size > budget.largestAnswer()) {
      forget(call);
    } else {
      budget.grew(add(call, answer, settings));
    }
  }

  /** Returns by how many bytes the store has grown. */
  private synchronized long add(Object call, Answer answer, FallbackSettings.LastGood settings) {
    Entries entries = entries();
    if (entries == null) {
      if (held == null) {
        budget.add(this);
      }
      entries = new Entries();
      held = new SoftReference<>(entries);
    }
    long before = entries.bytes;
    forget(call);
    entries.oldestFirst.put(call, answer);
    freshUntil = Environment.after(answer.givenAt, Environment.nanos(settings.maxAge));
    long bytes = entries.bytes + answer.size;
    for (Iterator<Answer> all = entries.oldestFirst.values().iterator(); all.hasNext(); ) {
      Answer oldest = all.next();
      if (entries.oldestFirst.size() <= settings.maxEntries
          && isFresh(oldest, answer.givenAt, settings)) {
        break;
      }
      bytes -= oldest.size;
      all.remove();
    }
    entries.bytes = bytes;
    return bytes - before;
  }

  /** Drops a call's earlier answer, for when its latest good answer cannot be kept. */
  public synchronized void forget(Object call) {
    Entries entries = entries();
    Answer old = entries == null ? null : entries.oldestFirst.remove(call);
    if (entries != null && old != null) {
      entries.bytes = entries.bytes - old.size;
    }
  }

  public synchronized @Nullable Answer get(
      Object call, long now, FallbackSettings.LastGood settings) {
    Entries entries = entries();
    Answer answer = entries == null ? null : entries.oldestFirst.get(call);
    return answer != null && isFresh(answer, now, settings) ? answer : null;
  }

  long bytes() {
    Entries entries = entries();
    return entries == null ? 0 : entries.bytes;
  }

  /** Drops answers until more than so many bytes are free, and returns how many are. */
  synchronized long dropOldest(long wanted) {
    Entries entries = entries();
    if (entries == null) {
      return 0;
    }
    long freed = 0;
    Iterator<Answer> all = entries.oldestFirst.values().iterator();
    while (freed <= wanted && all.hasNext()) {
      freed += all.next().size;
      all.remove();
    }
    entries.bytes = entries.oldestFirst.isEmpty() ? 0 : entries.bytes - freed;
    return freed;
  }

  /** The JVM also clears a soft reference that nobody has read for a while. */
  void touchIfFresh(long now) {
    if (now <= freshUntil) {
      entries();
    }
  }

  private @Nullable Entries entries() {
    SoftReference<Entries> reference = held;
    return reference == null ? null : reference.get();
  }

  private static boolean isFresh(Answer answer, long now, FallbackSettings.LastGood settings) {
    return now - answer.givenAt <= Environment.nanos(settings.maxAge);
  }
}
