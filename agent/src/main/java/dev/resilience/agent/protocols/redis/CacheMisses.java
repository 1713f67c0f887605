package dev.resilience.agent.protocols.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.Routes;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.RedisKind;
import dev.resilience.rules.kind.Selector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers reads as cache misses, and recognizes the write that then fills the key. A reply is null,
 * a Long, a byte array or a list of those, as on the wire.
 */
public final class CacheMisses {
  /** Stands for the caller of an async read, whose fill may come on any thread. */
  private static final String ANY_THREAD = "";

  /** A later write is more likely an update than a fill, and dropping that leaves stale data. */
  private static final long FILL_WITHIN_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** Follows the key of a hash that was missed whole. No byte of a field is this character. */
  private static final String ALL_FIELDS = "\u0101";

  private static final long BYTES_PER_ENTRY = 96;

  /**
   * The fills that are expected, oldest first, by their thread and then the key or the key and a
   * field. The class's monitor guards the map and its size in bytes.
   */
  private static final Map<String, Expected> EXPECTED = new LinkedHashMap<>();

  private static long bytes;

  /** Spares a healthy application's commands the monitor. */
  private static volatile boolean expectsAny;

  private static final class Expected {
    final Selector selector;
    final long until;
    int fills;

    Expected(Selector selector, long until, int fills) {
      this.selector = selector;
      this.until = until;
      this.fills = fills;
    }
  }

  private CacheMisses() {}

  /** Whether the request is a read of keys that all have the same rules as its first. */
  public static boolean canAnswer(RedisServer server, RedisRequest request) {
    CommandName command = request.command();
    if (!RedisKind.CACHE_READS.contains(command.name) || request.count() == 0) {
      return false;
    }
    Routes first = server.matching(command.name, request.text(0));
    for (int i = 1; readsManyKeys(command) && i < request.count(); i++) {
      if (!server.matching(command.name, request.text(i)).matching.equals(first.matching)) {
        return false;
      }
    }
    return true;
  }

  /** Whether the request deletes only keys whose reads are answered as misses in an outage. */
  public static boolean deletesEntries(RedisServer server, RedisRequest request) {
    boolean deletes = request.command().is("DEL") || request.command().is("UNLINK");
    for (int i = 0; deletes && i < request.count(); i++) {
      deletes = server.isCacheKey(request.text(i));
    }
    return deletes;
  }

  /** Whether the call failed for the server's sake, and not for a limit of the agent's own. */
  public static boolean isOutage(CallView call) {
    Refusal refusal = call.refusal();
    return refusal == null
        || refusal == Refusal.CIRCUIT
        || refusal == Refusal.RAMP_UP
        || refusal == Refusal.DIVERTED;
  }

  /**
   * Returns the reply of a server that lacks the keys, and expects their fill.
   *
   * @param caller the thread that waits for the reply; null if none does
   */
  public static @Nullable Object answer(
      CallView call, RedisRequest request, @Nullable Thread caller) {
    CommandName command = request.command();
    expect(call, caller == null ? ANY_THREAD : nameOf(caller), entriesRead(request));
    switch (command.name) {
      case "EXISTS":
        return 0L;
      case "MGET":
        return nulls(request.count());
      case "HMGET":
        return nulls(request.count() - 1);
      case "HGETALL":
        return nulls(0);
      default:
        return null;
    }
  }

  /** Whether the current thread's request would be dropped as a fill. It changes nothing. */
  public static boolean isFill(RedisServer server, RedisRequest request, Environment environment) {
    return expectsAny && !fillsBy(server, request, environment.now()).isEmpty();
  }

  /**
   * Takes a request of the current thread that stands alone. If that is a fill, it must not be
   * sent, and this returns the reply to give for it. Otherwise it returns null.
   */
  public static @Nullable Object takeFill(
      RedisServer server, RedisRequest request, Environment environment) {
    return expectsAny && take(server, request, environment.now()) ? replyToFill(request) : null;
  }

  private static synchronized boolean take(RedisServer server, RedisRequest request, long now) {
    List<String> filled = fillsBy(server, request, now);
    for (String name : filled) {
      Expected expected = EXPECTED.get(name);
      if (expected != null && --expected.fills == 0) {
        forget(name);
      }
    }
    if (filled.isEmpty() && request.command().keyPosition == 0 && request.count() > 0) {
      // The thread has gone on to something else with this key, so no fill is coming.
      for (String entry : entriesRead(request)) {
        forget(nameOf(Thread.currentThread()) + entry);
      }
    }
    return !filled.isEmpty();
  }

  private static synchronized void expect(CallView call, String thread, List<String> entries) {
    long now = call.guard().environment().now();
    for (String entry : entries) {
      String name = thread + entry;
      Expected earlier = forget(name);
      int fills = earlier != null && thread.equals(ANY_THREAD) ? earlier.fills + 1 : 1;
      EXPECTED.put(name, new Expected(call.rule().selector, now + FILL_WITHIN_NANOS, fills));
      bytes += sizeOf(name);
    }
    dropOldest(now);
  }

  /**
   * The names of the expected fills that a request makes. It is empty unless all it sets is one.
   */
  private static synchronized List<String> fillsBy(
      RedisServer server, RedisRequest request, long now) {
    dropOldest(now);
    List<String> names = new ArrayList<>();
    for (String entry : entriesSet(request)) {
      String name = expectedName(server, entry);
      if (name == null && request.command().name.startsWith("H")) {
        name = expectedName(server, entry(request, 0) + ALL_FIELDS);
      }
      if (name == null) {
        return new ArrayList<>();
      }
      if (!names.contains(name)) {
        names.add(name);
      }
    }
    return names;
  }

  /** A read may go to a replica and its fill to the primary, so any server of the rule will do. */
  private static @Nullable String expectedName(RedisServer server, String entry) {
    for (String name : new String[] {nameOf(Thread.currentThread()) + entry, ANY_THREAD + entry}) {
      Expected expected = EXPECTED.get(name);
      if (expected != null
          && expected.selector.patterns(Kinds.REDIS).stream()
              .anyMatch(pattern -> pattern.matchesServer(server.host, server.port))) {
        return name;
      }
    }
    return null;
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

  private static List<String> entriesRead(RedisRequest request) {
    CommandName command = request.command();
    if (command.is("HGET") || command.is("HMGET")) {
      return entries(request, entry(request, 0), 1, 1);
    }
    return readsManyKeys(command)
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

  private static Object replyToFill(RedisRequest request) {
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

  private static boolean readsManyKeys(CommandName command) {
    return command.is("MGET") || command.is("EXISTS");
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

  private static List<@Nullable Object> nulls(int count) {
    return new ArrayList<>(Collections.nCopies(count, null));
  }
}
