package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.runtime.HeapBudget;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The cache entries under which a server may hold an old value, because their delete failed or the
 * write after a miss did not arrive. They are deleted ahead of the next command, which costs the
 * cache one miss. An entry is a list of a key alone, or of a hash's key and one of its fields.
 */
public final class StaleKeys {
  private static final int BYTES_PER_NAME = 128;

  /** Few commands take little of the room that an application has given its client's buffer. */
  private static final int ENTRIES_PER_DELETE = 1000;

  private enum State {
    DUE,
    SENT,
    /** The entry has gone stale once more since its delete was sent. */
    DUE_AFTER_REPLY
  }

  /** One command that deletes some keys, or some fields of one hash. */
  public static final class Delete {
    public final String command;
    public final List<byte[]> arguments = new ArrayList<>();
    private final List<List<ByteBuffer>> entries = new ArrayList<>();

    private Delete(List<ByteBuffer> first) {
      command = first.size() == 1 ? "DEL" : "HDEL";
      if (first.size() > 1) {
        arguments.add(first.get(0).array());
      }
    }
  }

  /** The entries of each database. This object's monitor guards them and their size. */
  private final Map<String, Map<List<ByteBuffer>, State>> databases = new HashMap<>();

  private long bytes;
  private volatile boolean isEmpty = true;

  public boolean isEmpty() {
    return isEmpty;
  }

  /**
   * Takes the entries of a delete or a write that did not arrive. Writes get only half of the room,
   * since they are many and their entries are seldom stale.
   */
  public void add(String database, RedisRequest request, Events events) {
    boolean deletes = request.command().role == CommandName.Role.CLEAN_UP;
    // One hash may be a whole cache. But a reader of all its fields would take a part for all.
    boolean setsFields = request.command().name.startsWith("H") && !request.fillsWholeHash;
    long room = HeapBudget.SMALL_CACHE.bytes / (deletes ? 1 : 2);
    int end = deletes || setsFields || request.command().is("MSET") ? request.count() : 1;
    for (int i = setsFields ? 1 : 0; i < end; i += deletes ? 1 : 2) {
      List<ByteBuffer> entry =
          setsFields
              ? Arrays.asList(copy(request, 0), copy(request, i))
              : Collections.singletonList(copy(request, i));
      if (!add(database, entry, room)) {
        events.warnOfNoEffect(
            "more cache keys were written or deleted in an outage than the agent has room to remember, so Redis may keep stale entries");
      }
    }
  }

  private static ByteBuffer copy(RedisRequest request, int index) {
    return ByteBuffer.wrap(request.argument(index).clone());
  }

  private synchronized boolean add(String database, List<ByteBuffer> entry, long room) {
    State known = entriesOf(database).get(entry);
    if (known == null) {
      if (bytes + sizeOf(entry) > room) {
        return false;
      }
      bytes += sizeOf(entry);
    }
    databases
        .computeIfAbsent(database, none -> new LinkedHashMap<>())
        .put(entry, known == null || known == State.DUE ? State.DUE : State.DUE_AFTER_REPLY);
    isEmpty = false;
    return true;
  }

  private static long sizeOf(List<ByteBuffer> entry) {
    return entry.stream().mapToLong(name -> BYTES_PER_NAME + name.remaining()).sum();
  }

  public synchronized boolean hasAny(String database) {
    return databases.containsKey(database);
  }

  /**
   * Returns the commands for the entries whose delete is not on its way.
   *
   * @param oneKeyEach whether the server may be of a cluster, which refuses keys of several slots
   */
  public synchronized List<Delete> due(String database, boolean oneKeyEach) {
    List<Delete> due = new ArrayList<>();
    Map<List<ByteBuffer>, Delete> latestOfHash = new HashMap<>();
    for (Map.Entry<List<ByteBuffer>, State> each : entriesOf(database).entrySet()) {
      List<ByteBuffer> entry = each.getKey();
      if (each.getValue() == State.DUE) {
        List<ByteBuffer> hash = entry.subList(0, entry.size() - 1); // It is empty for a whole key.
        Delete delete = latestOfHash.get(hash);
        if (delete == null
            || delete.entries.size() == ENTRIES_PER_DELETE
            || (oneKeyEach && hash.isEmpty())) {
          delete = new Delete(entry);
          latestOfHash.put(hash, delete);
          due.add(delete);
        }
        delete.entries.add(entry);
        delete.arguments.add(entry.get(entry.size() - 1).array());
      }
    }
    return due;
  }

  /** Notes that the delete waits on a connection that all later commands will use too. */
  public synchronized void deleteSent(String database, Delete delete) {
    if (hasAny(database)) {
      delete.entries.forEach(entry -> entriesOf(database).replace(entry, State.SENT));
    }
  }

  /** Forgets the delete's entries, unless it has to be sent again. */
  public synchronized void deleteEnded(String database, Delete delete, boolean isDone) {
    Map<List<ByteBuffer>, State> entries = entriesOf(database);
    for (List<ByteBuffer> entry : delete.entries) {
      State state = entries.get(entry);
      if (state != null && (!isDone || state == State.DUE_AFTER_REPLY)) {
        entries.put(entry, State.DUE);
      } else if (state != null) {
        entries.remove(entry);
        bytes -= sizeOf(entry);
      }
    }
    if (entries.isEmpty()) {
      databases.remove(database);
      isEmpty = databases.isEmpty();
    }
  }

  private Map<List<ByteBuffer>, State> entriesOf(String database) {
    return databases.getOrDefault(database, Collections.emptyMap());
  }
}
