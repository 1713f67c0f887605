package dev.resilience.agent.protocols.redis;

/**
 * A set of hashes with a fixed size, in which a later hash may take an earlier one's place. Threads
 * race on it, which too can only make it forget.
 */
public final class RecentHashes {
  private final int[] hashes = new int[1024];

  public void add(int hash) {
    hashes[placeOf(hash)] = hash;
  }

  public boolean contains(int hash) {
    return hashes[placeOf(hash)] == hash;
  }

  void remove(int hash) {
    if (contains(hash)) {
      hashes[placeOf(hash)] = 0;
    }
  }

  private int placeOf(int hash) {
    return (hash ^ (hash >>> 16)) & (hashes.length - 1);
  }
}
