package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.spi.Route;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.RedisPattern;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Tells which commands are never rejected, since that could leave stale data, an unacknowledged
 * message or a lock that nobody releases.
 */
public final class CleanUp {
  private static final Pattern SCRIPT_THAT_CLEANS_UP =
      Pattern.compile("del|unlink|[slz]rem|xack|expire", Pattern.CASE_INSENSITIVE);

  /**
   * The hashes of keys that this JVM has set only if absent, as a lock is taken. Threads race on
   * it, and a later key may take an earlier one's place. Either only lets a read be rejected.
   */
  private static final int[] LOCKS = new int[1024];

  private static volatile boolean hasSeenLock;

  private CleanUp() {}

  /** Notes a command that is being sent, which may take or release a lock. */
  public static void follow(RedisRequest request) {
    CommandName command = request.command();
    boolean locks =
        (command.is("SETNX") && request.count() > 0)
            || (command.is("SET") && request.hasSetOption("NX"));
    if (locks || (hasSeenLock && command.is("DEL") && isOnLock(request))) {
      int hash = hashOfKey(request);
      LOCKS[hash & (LOCKS.length - 1)] = locks ? hash : 0;
      hasSeenLock = true;
    }
  }

  /** Whether the command may be clean-up. A rule that names a script's command says it is not. */
  public static boolean includes(RedisRequest request, Rule rule) {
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
        return hasSeenLock && command.is("GET") && rule.fallback.isEmpty() && isOnLock(request);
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
    if (request.count() == 0) {
      return false;
    }
    int hash = hashOfKey(request);
    return LOCKS[hash & (LOCKS.length - 1)] == hash;
  }

  private static int hashOfKey(RedisRequest request) {
    return Arrays.hashCode(request.argument(0));
  }

  private static boolean names(Rule rule, CommandName command) {
    for (RedisPattern pattern : rule.selector.patterns(Kinds.REDIS)) {
      if (pattern.namesCommand(command.name)) {
        return true;
      }
    }
    return false;
  }
}
