package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.runtime.HeapBudget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The deletes of cache entries that failed in an outage. They are sent again ahead of the next
 * command, or the server would come back with stale entries. A late delete costs a cache one miss.
 */
final class FailedDeletes {
  private static final int BYTES_PER_ENTRY = 64;

  /** The commands as on the wire, by server and database. This object's monitor guards them. */
  private final Map<String, Set<byte[]>> owed = new HashMap<>();

  private long bytes;
  private volatile boolean isEmpty = true;

  boolean isEmpty() {
    return isEmpty;
  }

  /** Returns false if there is no room for another. */
  synchronized boolean add(String database, byte[] command) {
    if (bytes + sizeOf(command) > HeapBudget.SMALL_CACHE.bytes) {
      return false;
    }
    owed.computeIfAbsent(database, none -> new LinkedHashSet<>()).add(command);
    bytes += sizeOf(command);
    isEmpty = false;
    return true;
  }

  synchronized boolean hasAny(String database) {
    return owed.containsKey(database);
  }

  synchronized List<byte[]> of(String database) {
    Set<byte[]> commands = owed.get(database);
    return commands == null ? new ArrayList<>() : new ArrayList<>(commands);
  }

  synchronized void remove(String database, byte[] command) {
    Set<byte[]> commands = owed.get(database);
    if (commands != null && commands.remove(command)) {
      bytes -= sizeOf(command);
      if (commands.isEmpty()) {
        owed.remove(database);
        isEmpty = owed.isEmpty();
      }
    }
  }

  private static long sizeOf(byte[] command) {
    return BYTES_PER_ENTRY + (long) command.length;
  }
}
