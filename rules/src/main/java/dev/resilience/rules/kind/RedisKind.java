package dev.resilience.rules.kind;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.schema.FallbackKeys;
import dev.resilience.rules.schema.PolicyKeys;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** Describes {@code redis} rules, which select the commands of Jedis and Lettuce. */
public final class RedisKind extends Kind<RedisPattern> {
  /** The reads that {@code value: empty} answers as a cache miss. */
  public static final Set<String> CACHE_READS =
      Collections.unmodifiableSet(
          new HashSet<>(
              Arrays.asList("GET", "GETEX", "MGET", "HGET", "HMGET", "HGETALL", "EXISTS")));

  RedisKind() {
    super(
        "redis",
        6379,
        "a Redis pattern",
        "Selects Redis commands, as in cache.internal/product:*.");
    refusesThreadPools();
    takes(PolicyKeys.REJECT_BUFFERED, FallbackKeys.VALUE);
  }

  @Override
  public RedisPattern parse(String text) {
    return RedisPattern.parseWithCommands(text);
  }

  @Override
  public void checkFallback(FallbackSettings fallback, Selector selected, Report report) {
    boolean allNamed = true;
    boolean anyRead = false;
    for (RedisPattern pattern : selected.patterns(this)) {
      allNamed &= pattern.namesHostAndKeyPrefix();
      anyRead |= pattern.mayMatchAnyOf(CACHE_READS);
    }
    if (!((FallbackSettings.Value) fallback).empty) {
      report.error("the only fallback for Redis is a cache miss; write 'value: empty'");
    } else if (!allNamed) {
      report.error(
          "a cache miss is wrong for a lock, a counter or a revocation list, so 'value: empty' needs a selector that names the host and a key prefix, as in 'cache.internal/product:*'");
    } else if (!anyRead) {
      report.error(
          "the fallback 'value: empty' answers only reads of strings and hashes, such as GET, and this rule matches none");
    }
  }
}
