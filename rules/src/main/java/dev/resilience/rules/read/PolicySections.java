package dev.resilience.rules.read;

import dev.resilience.rules.Authority;
import dev.resilience.rules.BreakerSettings;
import dev.resilience.rules.BulkheadSettings;
import dev.resilience.rules.HedgeSettings;
import dev.resilience.rules.RateLimiterSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.ShedSettings;
import dev.resilience.rules.StatusSet;
import dev.resilience.rules.ThreadPoolSettings;
import dev.resilience.rules.schema.BreakerKeys;
import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.HedgeKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RateLimiterKeys;
import dev.resilience.rules.schema.RetryKeys;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.ShedKeys;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Makes each policy section's settings from a merged block, and checks its keys against each other.
 */
final class PolicySections {
  /** Stands for no limit, and still fits in a long as nanoseconds. */
  private static final Duration UNLIMITED = Duration.ofDays(3650);

  private final Problems problems;

  PolicySections(Problems problems) {
    this.problems = problems;
  }

  /** Reports the errors of a policy that no rule uses. */
  void check(Block policy) {
    breaker(policy);
    bulkhead(policy);
    retry(policy);
    rateLimiter(policy);
  }

  @Nullable BreakerSettings breaker(Block rule) {
    Block block = rule.section(PolicyKeys.CIRCUIT_BREAKER);
    if (block == null) {
      return null;
    }
    BreakerSettings.WindowType type = block.get(BreakerKeys.WINDOW_TYPE);
    int size = block.get(BreakerKeys.WINDOW_SIZE);
    int minimum = block.get(BreakerKeys.MINIMUM_CALLS);
    if (type == BreakerSettings.WindowType.COUNT_BASED) {
      minimum = block.settle(BreakerKeys.MINIMUM_CALLS, Math.min(minimum, size));
    }
    if (block.has(BreakerKeys.SLOW_RATE) && !block.mentions(BreakerKeys.SLOW_DURATION)) {
      block.settle(BreakerKeys.SLOW_DURATION, BreakerKeys.IMPLIED_SLOW_DURATION);
    }
    warnIfSwitchedOff(block, BreakerKeys.SLOW_DURATION, BreakerKeys.SLOW_RATE);
    warnIfSwitchedOff(block, BreakerKeys.BACKOFF, BreakerKeys.MULTIPLIER);
    warnIfSwitchedOff(block, BreakerKeys.BACKOFF, BreakerKeys.MAX_WAIT);
    Duration wait = openWait(block);
    Duration halfOpen = block.get(BreakerKeys.HALF_OPEN_WAIT);
    return new BreakerSettings(
        type,
        size,
        minimum,
        block.get(BreakerKeys.FAILURE_RATE),
        block.find(BreakerKeys.SLOW_DURATION),
        block.get(BreakerKeys.SLOW_RATE),
        wait,
        block.get(BreakerKeys.BACKOFF),
        block.get(BreakerKeys.MULTIPLIER),
        wait == null
            ? block.get(BreakerKeys.MAX_WAIT)
            : longestWait(block, BreakerKeys.WAIT, BreakerKeys.MAX_WAIT),
        block.get(BreakerKeys.PROBES),
        halfOpen.isZero() ? UNLIMITED : halfOpen,
        block.get(BreakerKeys.AUTOMATIC),
        zeroIfOff(block, BreakerKeys.RAMP_UP),
        healthCheck(block),
        zeroIfOff(block, BreakerKeys.WAIT_WHILE_OPEN));
  }

  /**
   * Settles the open wait and its backoff, and returns null for {@code auto}. Backoff needs a fixed
   * wait, so the nearer of {@code auto} and the backoff wins.
   */
  private @Nullable Duration openWait(Block block) {
    Setting<?> asksForBackoff =
        block.has(BreakerKeys.BACKOFF)
            ? BreakerKeys.BACKOFF
            : block.has(BreakerKeys.MULTIPLIER) ? BreakerKeys.MULTIPLIER : BreakerKeys.MAX_WAIT;
    boolean backoff =
        block.has(asksForBackoff) && !Boolean.FALSE.equals(block.find(asksForBackoff));
    if (backoff
        && block.hasWord(BreakerKeys.WAIT)
        && !block.overrides(asksForBackoff, BreakerKeys.WAIT)) {
      backoff = false;
      if (!block.overrides(BreakerKeys.WAIT, asksForBackoff)) {
        problems.warn(
            block.placeOf(asksForBackoff),
            "'" + asksForBackoff.name + "' has no effect, because the wait is auto");
      }
    }
    block.settle(BreakerKeys.BACKOFF, backoff);
    Duration wait = block.find(BreakerKeys.WAIT);
    if (wait == null && backoff) {
      Duration longest = block.get(BreakerKeys.MAX_WAIT);
      if (longest.compareTo(BreakerKeys.FIRST_BACKOFF_WAIT) < 0) {
        problems.error(
            block.placeOf(BreakerKeys.MAX_WAIT),
            "'exponentialMaxWaitDurationInOpenState' is shorter than 'waitDurationInOpenState'");
      }
      return block.settle(BreakerKeys.WAIT, BreakerKeys.FIRST_BACKOFF_WAIT);
    }
    if (wait == null) {
      block.replace(BreakerKeys.WAIT, BreakerKeys.WAIT.word());
    }
    return wait;
  }

  private static @Nullable Duration zeroIfOff(Block block, Setting<Duration> key) {
    return block.mentions(key) && !block.has(key) ? Duration.ZERO : block.find(key);
  }

  private @Nullable URI healthCheck(Block block) {
    String text = block.find(BreakerKeys.HEALTH_CHECK);
    if (text == null) {
      return null;
    }
    try {
      URI uri = new URI(text);
      boolean isPath =
          uri.getScheme() == null && uri.getRawAuthority() == null && text.startsWith("/");
      boolean isUrl =
          Authority.of(uri).isValid()
              && Authority.of(uri).userInfo == null
              && ("http".equalsIgnoreCase(uri.getScheme())
                  || "https".equalsIgnoreCase(uri.getScheme()));
      if (isPath || isUrl) {
        return uri;
      }
    } catch (URISyntaxException quotesTheText) {
      // Reported below.
    }
    problems.error(
        block.placeOf(BreakerKeys.HEALTH_CHECK),
        "'healthCheck' is a path such as /health, or an http or https URL with no user name");
    return null;
  }

  static @Nullable HedgeSettings hedge(Block rule) {
    Block block = rule.section(PolicyKeys.HEDGE);
    if (block == null) {
      return null;
    }
    Block retry = rule.section(PolicyKeys.RETRY);
    if (!block.has(HedgeKeys.DELAY)) {
      block.replace(HedgeKeys.DELAY, HedgeKeys.DELAY.word());
    }
    if (retry != null && !block.has(HedgeKeys.IDEMPOTENT)) {
      block.settle(HedgeKeys.IDEMPOTENT, retry.get(RetryKeys.IDEMPOTENT));
    }
    return new HedgeSettings(
        block.find(HedgeKeys.DELAY),
        block.get(HedgeKeys.MAX_ATTEMPTS),
        block.get(HedgeKeys.IDEMPOTENT));
  }

  static @Nullable ShedSettings shed(Block rule) {
    Block block = rule.section(PolicyKeys.SHED);
    return block == null ? null : new ShedSettings(block.get(ShedKeys.CPU));
  }

  @Nullable BulkheadSettings bulkhead(Block rule) {
    Block block = rule.section(PolicyKeys.BULKHEAD);
    if (block == null) {
      return null;
    }
    boolean auto = block.hasWord(BulkheadKeys.MAX_CALLS);
    boolean written = block.has(BulkheadKeys.MAX_CALLS) && !auto;
    ThreadPoolSettings pool = threadPool(block);
    return new BulkheadSettings(
        block.get(BulkheadKeys.MAX_CALLS),
        block.get(BulkheadKeys.MAX_WAIT),
        block.find(BulkheadKeys.SHARED),
        pool,
        auto,
        written);
  }

  private @Nullable ThreadPoolSettings threadPool(Block block) {
    Integer threads = block.find(BulkheadKeys.MAX_THREADS);
    if (threads == null) {
      for (Setting<?> setting :
          Arrays.<Setting<?>>asList(
              BulkheadKeys.CORE_THREADS, BulkheadKeys.QUEUE, BulkheadKeys.KEEP_ALIVE)) {
        if (block.has(setting) && !block.overrides(BulkheadKeys.MAX_THREADS, setting)) {
          problems.error(
              block.placeOf(setting),
              "'" + setting.name + "' needs 'maxThreadPoolSize', which turns the thread pool on");
        }
        block.replace(setting, null);
      }
      return null;
    }
    int core =
        block.has(BulkheadKeys.CORE_THREADS)
            ? block.get(BulkheadKeys.CORE_THREADS)
            : block.settle(BulkheadKeys.CORE_THREADS, threads);
    if (core > threads) {
      problems.error(
          block.placeOf(BulkheadKeys.CORE_THREADS),
          "'coreThreadPoolSize' is larger than 'maxThreadPoolSize'");
    }
    int queue = block.get(BulkheadKeys.QUEUE);
    if (block.has(BulkheadKeys.MAX_CALLS)
        && (block.hasWord(BulkheadKeys.MAX_CALLS)
            || block.get(BulkheadKeys.MAX_CALLS) != threads + queue)
        && !block.overrides(BulkheadKeys.MAX_THREADS, BulkheadKeys.MAX_CALLS)) {
      problems.error(
          block.placeOf(BulkheadKeys.MAX_CALLS),
          "with a thread pool the limit is 'maxThreadPoolSize' plus 'queueCapacity'; remove 'maxConcurrentCalls', or write 'maxThreadPoolSize: false'");
    }
    block.settle(BulkheadKeys.MAX_CALLS, threads + queue);
    return new ThreadPoolSettings(threads, core, queue, block.get(BulkheadKeys.KEEP_ALIVE));
  }

  @Nullable RetrySettings retry(Block rule) {
    Block block = rule.section(PolicyKeys.RETRY);
    if (block == null) {
      return null;
    }
    warnIfSwitchedOff(block, RetryKeys.BACKOFF, RetryKeys.MULTIPLIER);
    if (!block.get(RetryKeys.BACKOFF)) {
      block.settle(RetryKeys.MULTIPLIER, 1.0);
    }
    return new RetrySettings(
        block.get(RetryKeys.MAX_ATTEMPTS),
        block.get(RetryKeys.WAIT),
        block.get(RetryKeys.MULTIPLIER),
        longestWait(block, RetryKeys.WAIT, RetryKeys.MAX_WAIT),
        jitter(block),
        block.get(RetryKeys.FACTOR),
        block.get(RetryKeys.RETRY_EXCEPTIONS),
        block.get(RetryKeys.IGNORE_EXCEPTIONS),
        StatusSet.of(block.get(RetryKeys.STATUSES)),
        block.find(RetryKeys.BUDGET),
        block.get(RetryKeys.IDEMPOTENT));
  }

  /** Ours and Resilience4j's keys say the same thing; the nearer one wins. */
  private RetrySettings.Jitter jitter(Block block) {
    RetrySettings.Jitter jitter = block.get(RetryKeys.JITTER);
    Setting<?> theirs = block.has(RetryKeys.RANDOMIZED) ? RetryKeys.RANDOMIZED : RetryKeys.FACTOR;
    warnIfSwitchedOff(block, RetryKeys.RANDOMIZED, RetryKeys.FACTOR);
    if (block.has(theirs) && !block.overrides(RetryKeys.JITTER, theirs)) {
      boolean randomized = !Boolean.FALSE.equals(block.find(RetryKeys.RANDOMIZED));
      if (!block.has(RetryKeys.JITTER) || block.overrides(theirs, RetryKeys.JITTER)) {
        jitter = randomized ? RetrySettings.Jitter.RANDOMIZED : RetrySettings.Jitter.NONE;
      } else if (randomized != (jitter == RetrySettings.Jitter.RANDOMIZED)) {
        problems.error(
            block.placeOf(theirs), "'" + theirs.name + "' contradicts 'jitter'; keep one");
      }
    }
    block.replace(RetryKeys.RANDOMIZED, null);
    if (jitter != RetrySettings.Jitter.RANDOMIZED) {
      block.replace(RetryKeys.FACTOR, null);
    }
    return block.settle(RetryKeys.JITTER, jitter);
  }

  @Nullable RateLimiterSettings rateLimiter(Block rule) {
    Block block = rule.section(PolicyKeys.RATE_LIMITER);
    if (block == null) {
      return null;
    }
    if (!block.has(RateLimiterKeys.LIMIT)) {
      problems.error(block.place, "'rateLimiter' needs 'limitForPeriod'");
      return null;
    }
    return new RateLimiterSettings(
        block.get(RateLimiterKeys.LIMIT),
        block.get(RateLimiterKeys.PERIOD),
        block.get(RateLimiterKeys.TIMEOUT),
        block.find(RateLimiterKeys.SHARED),
        block.get(RateLimiterKeys.FLEET));
  }

  private Duration longestWait(Block block, Setting<Duration> first, Setting<Duration> longest) {
    if (block.get(longest).compareTo(block.get(first)) >= 0) {
      return block.get(longest);
    }
    if (block.has(longest) && !block.overrides(first, longest)) {
      problems.error(
          block.placeOf(longest), "'" + longest.name + "' is shorter than '" + first.name + "'");
    }
    return block.settle(longest, block.get(first));
  }

  /** Switching off what was inherited is deliberate. Setting what is switched off is a slip. */
  private void warnIfSwitchedOff(Block block, Setting<?> toggle, Setting<?> dependent) {
    boolean off =
        block.mentions(toggle) && (!block.has(toggle) || Boolean.FALSE.equals(block.find(toggle)));
    if (off && block.has(dependent) && !block.overrides(toggle, dependent)) {
      problems.warn(
          block.placeOf(dependent),
          "'" + dependent.name + "' has no effect while '" + toggle.name + "' is false");
    }
  }
}
