package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.spi.Route;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.RedisPattern;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells which commands are never rejected, since that could leave stale data, an unacknowledged
 * message or a lock that nobody releases.
 */
public final class CleanUp {
  private static final Pattern SCRIPT_THAT_CLEANS_UP =
      Pattern.compile("del|unlink|[slz]rem|xack|expire", Pattern.CASE_INSENSITIVE);

  /**
   * Has the keys that this JVM has set only if absent, as a lock is taken. Forgetting one only lets
   * a read be rejected.
   */
  private static final RecentHashes LOCKS = new RecentHashes();

  private static volatile boolean hasSeenLock;

  private CleanUp() {}

  /** Notes a command that is being sent, which may take or release a lock. */
  public static void follow(RedisRequest request) {
    CommandName command = request.command();
    if (command.onlyReads() || request.count() == 0) {
      return;
    }
    if (command.is("SETNX") || (command.is("SET") && request.hasSetOption("NX"))) {
      LOCKS.add(hashOfKey(request));
      hasSeenLock = true;
    } else if (hasSeenLock && command.is("DEL")) {
      LOCKS.remove(hashOfKey(request));
    }
  }

  /** Whether the command may be clean-up. A rule that names a script's command says it is not. */
  public static boolean includes(RedisRequest request, @Nullable Rule rule) {
    CommandName command = request.command();
    switch (command.role) {
      case CLEAN_UP:
        return true;
      case LISTING:
        return !names(rule, command);
      case SCRIPT:
        boolean hasText = command.is("EVAL") && request.count() > 0;
        return hasText
            ? SCRIPT_THAT_CLEANS_UP.matcher(request.text(0)).find()
            : !names(rule, command);
      default:
        // Old code releases a lock with a GET, to see that it is still its own, and then a DEL.
        return hasSeenLock
            && command.is("GET")
            && (rule == null || rule.fallback.isEmpty())
            && isOnLock(request);
    }
  }

  /**
   * Whether the command lists the keys of a cache, which is how one is cleared. Such a command has
   * no timeout, since its caller would then never delete the entries.
   */
  public static boolean clearsCache(RedisServer server, RedisRequest request, Route route) {
    CommandName command = request.command();
    if (command.role != CommandName.Role.LISTING
        || route.guard == null
        || names(route.guard.rule(), command)) {
      return false;
    }
    return IntStream.range(0, request.count()).anyMatch(i -> server.isCacheKey(request.text(i)));
  }

  private static boolean isOnLock(RedisRequest request) {
    return request.count() > 0 && LOCKS.contains(hashOfKey(request));
  }

  private static int hashOfKey(RedisRequest request) {
    return Arrays.hashCode(request.argument(0));
  }

  private static boolean names(@Nullable Rule rule, CommandName command) {
    if (rule == null) {
      return false;
    }
    for (RedisPattern pattern : rule.selector.patterns(Kinds.REDIS)) {
      if (pattern.namesCommand(command.name)) {
        return true;
      }
    }
    return false;
  }
}
