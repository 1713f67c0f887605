package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.runtime.HeapBudget;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The cache keys under which a server may hold an old value, because their delete failed or the
 * write after a miss did not arrive. They are deleted ahead of the next command, which costs the
 * cache one miss.
 */
public final class StaleKeys {
  private static final int BYTES_PER_KEY = 112;

  private enum State {
    DUE,
    SENT,
    /** The key has gone stale once more since its delete was sent. */
    DUE_AFTER_REPLY
  }

  /** The keys of each database. This object's monitor guards them and their size. */
  private final Map<String, Map<ByteBuffer, State>> databases = new HashMap<>();

  private long bytes;
  private volatile boolean isEmpty = true;

  public boolean isEmpty() {
    return isEmpty;
  }

  /**
   * Takes the keys of a delete or a write that did not arrive. Writes get only half of the room,
   * since they are many and their keys are seldom stale.
   */
  public void add(String database, RedisRequest request, Events events) {
    boolean deletes = request.command().role == CommandName.Role.CLEAN_UP;
    long room = HeapBudget.SMALL_CACHE.bytes / (deletes ? 1 : 2);
    int end = deletes || request.command().is("MSET") ? request.count() : 1;
    for (int i = 0; i < end; i += deletes ? 1 : 2) {
      if (!add(database, request.argument(i), room)) {
        events.warnOfNoEffect(
            "more cache keys were written or deleted in an outage than the agent has room to remember, so Redis may keep stale entries");
      }
    }
  }

  private synchronized boolean add(String database, byte[] key, long room) {
    ByteBuffer name = ByteBuffer.wrap(key.clone());
    State known = keysOf(database).get(name);
    if (known == null) {
      if (bytes + BYTES_PER_KEY + key.length > room) {
        return false;
      }
      bytes += BYTES_PER_KEY + key.length;
    }
    databases
        .computeIfAbsent(database, none -> new LinkedHashMap<>())
        .put(name, known == null || known == State.DUE ? State.DUE : State.DUE_AFTER_REPLY);
    isEmpty = false;
    return true;
  }

  public synchronized boolean hasAny(String database) {
    return databases.containsKey(database);
  }

  /** Returns the keys whose delete is not on its way. */
  public synchronized List<byte[]> due(String database) {
    List<byte[]> due = new ArrayList<>();
    for (Map.Entry<ByteBuffer, State> each : keysOf(database).entrySet()) {
      if (each.getValue() == State.DUE) {
        due.add(each.getKey().array());
      }
    }
    return due;
  }

  /** Notes that the key's delete waits on a connection that all later commands will use too. */
  public synchronized void deleteSent(String database, byte[] key) {
    if (hasAny(database)) {
      keysOf(database).replace(ByteBuffer.wrap(key), State.SENT);
    }
  }

  /** Forgets the key, unless its delete has to be sent again. */
  public synchronized void deleteEnded(String database, byte[] key, boolean isDone) {
    Map<ByteBuffer, State> keys = keysOf(database);
    ByteBuffer name = ByteBuffer.wrap(key);
    State state = keys.get(name);
    if (state == null) {
      return;
    }
    if (!isDone || state == State.DUE_AFTER_REPLY) {
      keys.put(name, State.DUE);
      return;
    }
    keys.remove(name);
    bytes -= BYTES_PER_KEY + key.length;
    if (keys.isEmpty()) {
      databases.remove(database);
      isEmpty = databases.isEmpty();
    }
  }

  private Map<ByteBuffer, State> keysOf(String database) {
    return databases.getOrDefault(database, Collections.emptyMap());
  }
}
