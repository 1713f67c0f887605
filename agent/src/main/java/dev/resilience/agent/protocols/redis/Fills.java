package dev.resilience.agent.protocols.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.RedisPattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes the write that follows a cache miss. On the wire a fill looks like an update, so the
 * write is dropped only where the cache's library or the rule says that it may be.
 */
public final class Fills {
  /** What a command has to do with earlier misses. */
  public enum Relation {
    NONE,
    /**
     * It fills what the agent answered as a miss. It must not be sent, and gets {@link #replyTo}.
     */
    FILL,
    /** It fills what the server lacked. It is sent, and gets {@link #replyTo} in an outage. */
    FILL_OF_REAL_MISS,
    /** It sets what was missed, and may be an update. It is sent, and its failure is reported. */
    UPDATE
  }

  /** Stands for the caller of an async read, whose fill may come on any thread. */
  private static final String ANY_THREAD = "";

  /** A later write is unlikely to follow from the miss. */
  private static final long FILL_WITHIN_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** Follows the key of a hash that was missed whole. No byte of a field is this character. */
  private static final String ALL_FIELDS = "\u0101";

  private static final long BYTES_PER_ENTRY = 96;

  /** Is set while a cache's library stores a value that it has loaded after a miss. */
  private static final ThreadLocal<Boolean> IS_FILLING = new ThreadLocal<>();

  /**
   * The fills that are expected, oldest first, by their thread and then the key or the key and a
   * field. The class's monitor guards the map and its size in bytes.
   */
  private static final Map<String, Expected> EXPECTED = new LinkedHashMap<>();

  private static long bytes;

  /** Spares commands the monitor while no fill is expected. */
  private static volatile boolean expectsAny;

  private static final class Expected {
    final List<RedisPattern> patterns;
    final long until;

    /** Whether the miss was the server's own answer. */
    final boolean isReal;

    int fills;

    Expected(List<RedisPattern> patterns, long until, boolean isReal, int fills) {
      this.isReal = isReal;
      this.patterns = patterns;
      this.until = until;
      this.fills = fills;
    }
  }

  private Fills() {}

  /** Says whether the current thread's writes are fills from now on, and returns what held. */
  public static boolean setFilling(boolean isFilling) {
    boolean before = IS_FILLING.get() != null;
    IS_FILLING.set(isFilling ? true : null);
    return before;
  }

  /**
   * Whether the current thread's request sets what the agent answered as a miss. It changes
   * nothing.
   */
  public static boolean followsMiss(
      RedisServer server, RedisRequest request, Environment environment) {
    return expectsAny
        && expectedOf(server, request, environment.now()).values().stream()
            .anyMatch(expected -> !expected.isReal);
  }

  /** Takes a request of the current thread that stands alone. Each miss has one write at most. */
  public static Relation take(RedisServer server, RedisRequest request, Environment environment) {
    return expectsAny ? relate(server, request, environment.now()) : Relation.NONE;
  }

  /** The reply of a server that has stored this fill. */
  public static Object replyTo(RedisRequest request) {
    switch (request.command().name) {
      case "SETNX":
      case "HSETNX":
        return 1L;
      case "HSET":
        return (request.count() - 1) / 2L;
      default:
        return new byte[] {'O', 'K'};
    }
  }

  /** Expects a write of the entries that were missed, on the caller's thread or else on any. */
  static synchronized void expect(
      GuardView guard, List<String> entries, boolean isReal, @Nullable Thread caller) {
    long now = guard.environment().now();
    List<RedisPattern> patterns = guard.rule().selector.patterns(Kinds.REDIS);
    for (String entry : entries) {
      String name = (caller == null ? ANY_THREAD : nameOf(caller)) + entry;
      Expected earlier = forget(name);
      int fills =
          earlier != null && caller == null && earlier.isReal == isReal ? earlier.fills + 1 : 1;
      EXPECTED.put(name, new Expected(patterns, now + FILL_WITHIN_NANOS, isReal, fills));
      bytes += sizeOf(name);
    }
    dropOldest(now);
  }

  private static synchronized Relation relate(RedisServer server, RedisRequest request, long now) {
    Map<String, Expected> met = expectedOf(server, request, now);
    if (met.isEmpty()) {
      if (request.command().keyPosition == 0 && request.count() > 0) {
        // The thread has gone on to something else with this key, so no fill is coming.
        entriesRead(request).forEach(entry -> forget(nameOf(Thread.currentThread()) + entry));
      }
      return Relation.NONE;
    }
    request.fillsWholeHash =
        addExpected(new LinkedHashMap<>(), server, entry(request, 0) + ALL_FIELDS);
    String command = request.command().name;
    Predicate<RedisPattern> namesWrite =
        pattern ->
            pattern.namesCommand(command)
                && pattern.matchesServer(server.host, server.port)
                && pattern.matchesCommand(command, request.key());
    boolean isNamed = true;
    int realMisses = 0;
    for (Map.Entry<String, Expected> each : met.entrySet()) {
      isNamed &= each.getValue().patterns.stream().anyMatch(namesWrite);
      realMisses += each.getValue().isReal ? 1 : 0;
      if (--each.getValue().fills == 0) {
        forget(each.getKey());
      }
    }
    if (isNamed || IS_FILLING.get() != null) {
      return realMisses == 0 ? Relation.FILL : Relation.FILL_OF_REAL_MISS;
    }
    // An update of what the server lacks leaves nothing stale if it fails.
    return realMisses == met.size() ? Relation.NONE : Relation.UPDATE;
  }

  /** The expected fills that a request makes, by name. It is empty unless all it sets is one. */
  private static synchronized Map<String, Expected> expectedOf(
      RedisServer server, RedisRequest request, long now) {
    dropOldest(now);
    Map<String, Expected> met = new LinkedHashMap<>();
    for (String entry : entriesSet(request)) {
      boolean isOfHash = request.command().name.startsWith("H");
      if (!addExpected(met, server, entry)
          && !(isOfHash && addExpected(met, server, entry(request, 0) + ALL_FIELDS))) {
        return new LinkedHashMap<>();
      }
    }
    return met;
  }

  /** A read may go to a replica and its fill to the primary, so any server of the rule will do. */
  private static boolean addExpected(Map<String, Expected> met, RedisServer server, String entry) {
    for (String name : new String[] {nameOf(Thread.currentThread()) + entry, ANY_THREAD + entry}) {
      Expected expected = EXPECTED.get(name);
      if (expected != null
          && expected.patterns.stream()
              .anyMatch(pattern -> pattern.matchesServer(server.host, server.port))) {
        met.put(name, expected);
        return true;
      }
    }
    return false;
  }

  private static void dropOldest(long now) {
    for (Iterator<Map.Entry<String, Expected>> each = EXPECTED.entrySet().iterator();
        each.hasNext(); ) {
      Map.Entry<String, Expected> oldest = each.next();
      if (bytes <= HeapBudget.SMALL_CACHE.bytes && now < oldest.getValue().until) {
        break;
      }
      bytes -= sizeOf(oldest.getKey());
      each.remove();
    }
    expectsAny = !EXPECTED.isEmpty();
  }

  private static @Nullable Expected forget(String name) {
    Expected gone = EXPECTED.remove(name);
    if (gone != null) {
      bytes -= sizeOf(name);
    }
    return gone;
  }

  /** Names each key or field that a read asks for, in the order of its reply. */
  static List<String> entriesRead(RedisRequest request) {
    CommandName command = request.command();
    if (command.is("HGET") || command.is("HMGET")) {
      return entries(request, entry(request, 0), 1, 1);
    }
    return command.readsManyKeys()
        ? entries(request, "", 0, 1)
        : Collections.singletonList(entry(request, 0) + (command.is("HGETALL") ? ALL_FIELDS : ""));
  }

  private static List<String> entriesSet(RedisRequest request) {
    if (request.count() < 2) {
      return Collections.emptyList();
    }
    switch (request.command().name) {
      case "SET":
        return request.hasSetOption("GET") || request.hasSetOption("XX")
            ? Collections.emptyList()
            : Collections.singletonList(entry(request, 0));
      case "SETEX":
      case "PSETEX":
      case "SETNX":
        return Collections.singletonList(entry(request, 0));
      case "MSET":
        return entries(request, "", 0, 2);
      case "HSET":
      case "HMSET":
      case "HSETNX":
        return entries(request, entry(request, 0), 1, 2);
      default:
        return Collections.emptyList();
    }
  }

  private static List<String> entries(RedisRequest request, String prefix, int from, int step) {
    List<String> entries = new ArrayList<>();
    for (int i = from; i < request.count(); i += step) {
      entries.add(prefix + entry(request, i));
    }
    return entries;
  }

  /** Each byte becomes one character, and the separator is none of those. */
  private static String entry(RedisRequest request, int index) {
    return '\u0100' + new String(request.argument(index), ISO_8859_1);
  }

  private static String nameOf(Thread thread) {
    return Long.toString(thread.getId());
  }

  private static long sizeOf(String name) {
    return BYTES_PER_ENTRY + HeapBudget.sizeOf(name);
  }
}
