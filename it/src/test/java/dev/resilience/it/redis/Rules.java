package dev.resilience.it.redis;

/**
 * The rules of {@link RedisSuite}. All are in force at once, each for a port of its own, since a
 * reload takes a second. In a rule's text, SERVER stands for its host and port.
 */
enum Rules {
  PATIENT("redis: 'SERVER', timeout: 1m"),
  TIMEOUT("redis: 'SERVER', timeout: 300ms"),
  ONE_PERMIT("redis: 'SERVER', timeout: 300ms, bulkhead: {maxConcurrentCalls: 1}"),
  PATIENT_PERMIT("redis: 'SERVER', timeout: 1m, bulkhead: {maxConcurrentCalls: 1}"),
  FORCED_OPEN("redis: 'SERVER', mode: forcedOpen"),
  REJECT_BUFFERED("redis: 'SERVER', timeout: 300ms, rejectBuffered: true"),
  BREAKER("redis: 'SERVER', timeout: 300ms, " + Rules.STAYS_OPEN),
  ANOTHER_BREAKER("redis: 'SERVER', timeout: 300ms, " + Rules.STAYS_OPEN),
  PATIENT_BREAKER("redis: 'SERVER', timeout: 1m, retry: true, " + Rules.STAYS_OPEN),
  RETRY("redis: 'SERVER', timeout: 300ms, " + Rules.MANY_ATTEMPTS),
  PATIENT_RETRY("redis: 'SERVER', timeout: 1m, " + Rules.MANY_ATTEMPTS),
  SOME_READS("redis: 'GET,mget SERVER/product:*', except: '*/product:hot:*', mode: forcedOpen"),
  MISSES(Rules.CACHE + "timeout: 300ms"),
  PATIENT_MISSES(Rules.CACHE + "timeout: 1m"),
  LOGINS(Rules.CACHE + "timeout: 1m, mode: forcedOpen"),
  ONLY_READS_MISS("redis: 'GET SERVER/product:*', fallback: [{value: empty}], mode: forcedOpen"),
  MISSES_AND_FILLS(Rules.CACHE_AND_FILLS + "timeout: 300ms"),
  ONE_PROBE_AND_FILLS(
      Rules.CACHE_AND_FILLS
          + "timeout: 1m, circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 100ms,"
          + " permittedNumberOfCallsInHalfOpenState: 1, rampUp: 1h}"),
  MISSES_AND_REST(
      Rules.CACHE + "timeout: 300ms}\n  - {name: rest, redis: 'SERVER', timeout: 300ms"),
  FORCED_MISSES(Rules.CACHE_AND_FILLS + "mode: forcedOpen, rejectBuffered: true"),
  LIMITED_MISSES(
      Rules.CACHE
          + "rateLimiter: {limitForPeriod: 1, limitRefreshPeriod: 1h, timeoutDuration: 0s}");

  static final String STAYS_OPEN =
      "circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}";
  private static final String MANY_ATTEMPTS =
      "retry: {maxAttempts: 100, waitDuration: 20ms, budget: false}";
  private static final String CACHE = "redis: 'SERVER/product:*', fallback: [{value: empty}], ";
  private static final String CACHE_AND_FILLS =
      "redis: ['SERVER/product:*', 'SET,HSET SERVER/product:*'], fallback: [{value: empty}], ";

  private final String text;

  Rules(String text) {
    this.text = text;
  }

  /** The rule as an entry of the file's list. */
  String on(int port) {
    return "  - {name: r" + port + ", " + text.replace("SERVER", "127.0.0.1:" + port) + "}\n";
  }
}
