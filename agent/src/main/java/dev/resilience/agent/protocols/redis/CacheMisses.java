package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.Routes;
import dev.resilience.rules.kind.RedisKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers reads as cache misses. A reply is null, a Long, a byte array or a list of those, as on
 * the wire.
 */
public final class CacheMisses {
  private CacheMisses() {}

  /** Whether the request is a read of keys that all have the same rules as its first. */
  public static boolean canAnswer(RedisServer server, RedisRequest request) {
    CommandName command = request.command();
    if (!RedisKind.CACHE_READS.contains(command.name) || request.count() == 0) {
      return false;
    }
    Routes first = server.matching(command.name, request.text(0));
    for (int i = 1; command.readsManyKeys() && i < request.count(); i++) {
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
    Fills.expect(call.guard(), Fills.entriesRead(request), false, caller);
    switch (request.command().name) {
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

  /** Whether a guard answers reads as misses, and so wants to be told of the server's replies. */
  public static boolean areGivenBy(GuardView guard) {
    return !guard.rule().fallback.isEmpty();
  }

  /**
   * Expects the fill of what the server itself lacked. That fill can meet the start of an outage, a
   * round of probes or a ramp-up, and must not fail a caller whom a miss would have spared.
   */
  public static void noteReply(
      GuardView guard,
      RedisServer server,
      RedisRequest request,
      @Nullable Object reply,
      @Nullable Thread caller) {
    if (!showsMiss(request.command(), reply) || !canAnswer(server, request)) {
      return;
    }
    List<String> read = Fills.entriesRead(request);
    List<String> missed = new ArrayList<>();
    List<?> values = reply instanceof List ? (List<?>) reply : Collections.emptyList();
    for (int i = 0; i < read.size(); i++) {
      if (i >= values.size() || values.get(i) == null) {
        missed.add(read.get(i));
      }
    }
    Fills.expect(guard, missed, true, caller);
  }

  /**
   * Does the same for a reply that comes value by value. The caller gives the returned consumer the
   * index of each value that the server lacks.
   */
  public static IntConsumer noterOfAbsentValues(
      GuardView guard, RedisServer server, RedisRequest request, @Nullable Thread caller) {
    return new IntConsumer() {
      /** A reply with no miss never needs these. */
      private @Nullable List<String> read;

      @Override
      public void accept(int index) {
        if (read == null) {
          boolean asksForEach = request.command().is("MGET") || request.command().is("HMGET");
          read =
              asksForEach && canAnswer(server, request)
                  ? Fills.entriesRead(request)
                  : Collections.emptyList();
        }
        if (index < read.size()) {
          Fills.expect(guard, read.subList(index, index + 1), true, caller);
        }
      }
    };
  }

  private static boolean showsMiss(CommandName command, @Nullable Object reply) {
    switch (command.name) {
      case "EXISTS":
        return Long.valueOf(0).equals(reply);
      case "MGET":
      case "HMGET":
        return reply instanceof List && ((List<?>) reply).stream().anyMatch(Objects::isNull);
      case "HGETALL":
        return reply instanceof List && ((List<?>) reply).isEmpty();
      default:
        return reply == null;
    }
  }

  private static List<@Nullable Object> nulls(int count) {
    return new ArrayList<>(Collections.nCopies(count, null));
  }
}
