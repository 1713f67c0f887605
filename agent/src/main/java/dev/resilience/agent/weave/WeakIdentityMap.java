package dev.resilience.agent.weave;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A concurrent map that keeps no key alive and calls none of its methods. */
public final class WeakIdentityMap<K, V> {
  private final Map<Object, V> entries = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  /** Equal to another for the same object, for as long as that lives. */
  public static final class Identity extends WeakReference<Object> {
    private final int hash;

    public Identity(Object referent) {
      this(referent, null);
    }

    Identity(Object referent, @Nullable ReferenceQueue<Object> queue) {
      super(referent, queue);
      hash = System.identityHashCode(referent);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object referent = get();
      return other == this
          || (referent != null
              && other instanceof Identity
              && ((Identity) other).get() == referent);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** Stands for a key during one look-up, at less cost than a weak reference. */
  private static final class Sought {
    private final Object key;

    Sought(Object key) {
      this.key = key;
    }

    /** A map asks the argument of a look-up, never its own keys, so one direction is enough. */
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Identity && ((Identity) other).get() == key;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(key);
    }
  }

  public @Nullable V get(K key) {
    return entries.get(new Sought(key));
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  public void remove(K key) {
    entries.remove(new Sought(key));
  }

  /** Returns the value that the key now has. A value must not refer to its key. */
  public V putIfAbsent(K key, V value) {
    expunge();
    V present = entries.putIfAbsent(new Identity(key, collected), value);
    return present != null ? present : value;
  }

  /** Drops the values of collected keys, which otherwise waits for the next addition. */
  public void expunge() {
    for (Reference<?> gone = collected.poll(); gone != null; gone = collected.poll()) {
      entries.remove(gone);
    }
  }
}
