package dev.resilience.agent.weave;

import com.blogspot.mydailyjava.weaklockfree.WeakConcurrentMap;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** A concurrent map that keeps no key alive and calls none of its methods. */
public final class WeakIdentityMap<K, V> {
  /** It starts no thread, and keeps no key for look-ups in a thread local, which would leak. */
  private final WeakConcurrentMap<K, V> entries = new WeakConcurrentMap<>(false, false);

  /** Equal to another for the same object, for as long as that lives. */
  public static final class Identity extends WeakReference<Object> {
    private final int hash;

    public Identity(Object referent) {
      super(referent);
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

  public @Nullable V get(K key) {
    return entries.getIfPresent(key);
  }

  public boolean isEmpty() {
    return entries.approximateSize() == 0;
  }

  public void remove(K key) {
    entries.remove(key);
  }

  /** Returns the value that the key now has. A value must not refer to its key. */
  public V putIfAbsent(K key, V value) {
    expunge();
    V present = entries.putIfAbsent(key, value);
    return present != null ? present : value;
  }

  /** Drops the values of collected keys, which otherwise waits for the next addition. */
  public void expunge() {
    entries.expungeStaleEntries();
  }
}
