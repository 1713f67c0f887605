package dev.resilience.rules.importer;

import dev.resilience.rules.schema.BreakerKeys;
import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.FailureKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RateLimiterKeys;
import dev.resilience.rules.schema.RetryKeys;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one Resilience4j instance into a draft, with the defaults of Resilience4j 2.4. */
final class Resilience4jSettings {
  private static final double MULTIPLIER = 1.5;

  private final Layers source;
  private final Draft draft;

  Resilience4jSettings(Layers source, Draft draft) {
    this.source = source;
    this.draft = draft;
  }

  /** The shared name joins limits across rules; it is null where there is only one rule. */
  void write(Aspect aspect, @Nullable String shared) throws ImportException {
    if (aspect == Aspect.BREAKER) {
      breaker();
    } else if (aspect == Aspect.RETRY) {
      retry();
    } else if (aspect == Aspect.TIME_LIMITER) {
      timeLimiter();
    } else {
      if (aspect == Aspect.RATE_LIMITER) {
        rateLimiter();
      } else if (aspect == Aspect.BULKHEAD) {
        bulkhead();
      } else {
        threadPool();
      }
      if (shared != null) {
        draft.put(
            aspect == Aspect.RATE_LIMITER ? RateLimiterKeys.SHARED : BulkheadKeys.SHARED,
            YamlText.scalar(shared));
      }
    }
  }

  private void breaker() throws ImportException {
    String state =
        source.choice(
            "initialState",
            "CLOSED",
            "OPEN",
            "HALF_OPEN",
            "FORCED_OPEN",
            "DISABLED",
            "METRICS_ONLY");
    if (state.equals("DISABLED") || state.equals("METRICS_ONLY")) {
      draft.notes.add("There is no circuit breaker, because initialState is " + state + ".");
      return;
    } else if (state.equals("FORCED_OPEN")) {
      draft.rejectAll("initialState is FORCED_OPEN");
    } else if (!state.equals("CLOSED")) {
      draft.notes.add("initialState is " + state + ", but the agent's breaker starts closed.");
    }
    draft.begin(PolicyKeys.CIRCUIT_BREAKER);
    if (source.find("slidingWindowType") != null) {
      draft.put(
          BreakerKeys.WINDOW_TYPE, source.choice("slidingWindowType", "COUNT_BASED", "TIME_BASED"));
    }
    draft.copy(BreakerKeys.WINDOW_SIZE, source, 100);
    draft.copy(BreakerKeys.MINIMUM_CALLS, source, 100);
    draft.copy(BreakerKeys.FAILURE_RATE, source, 50);
    draft.copy(BreakerKeys.SLOW_DURATION, source, 60_000);
    draft.copy(BreakerKeys.SLOW_RATE, source, 100);
    openWait();
    draft.copy(BreakerKeys.PROBES, source, 10);
    draft.copy(BreakerKeys.HALF_OPEN_WAIT, source, 0);
    if (source.flag(BreakerKeys.AUTOMATIC.name, false)) {
      draft.put(BreakerKeys.AUTOMATIC, "true");
    }
    exceptionLists();
  }

  private void openWait() throws ImportException {
    double wait = draft.copy(BreakerKeys.WAIT, source, 60_000);
    // Resilience4j reads the backoff only from the block that gives the wait.
    Layers block = source.from(BreakerKeys.WAIT.name).first();
    if (!block.flag(BreakerKeys.BACKOFF.name, false)) {
      noteIgnoredKeys(
          Layers.NONE, BreakerKeys.BACKOFF, BreakerKeys.MULTIPLIER, BreakerKeys.MAX_WAIT);
      return;
    }
    draft.put(BreakerKeys.BACKOFF, "true");
    draft.copy(BreakerKeys.MULTIPLIER, block, MULTIPLIER);
    if (block.find(BreakerKeys.MULTIPLIER.name) != null
        && block.find(BreakerKeys.MAX_WAIT.name) != null) {
      double longest = block.millis(BreakerKeys.MAX_WAIT.name, 0);
      if (longest < wait) {
        draft.notes.add(
            BreakerKeys.MAX_WAIT.name + " was raised to the first wait, the agent's limit.");
      }
      draft.put(BreakerKeys.MAX_WAIT, Math.max(wait, longest), true);
      noteIgnoredKeys(block, BreakerKeys.MULTIPLIER, BreakerKeys.MAX_WAIT);
    } else {
      draft.put(BreakerKeys.MAX_WAIT, BreakerKeys.MAX_WAIT.max(), false);
      noteIgnoredKeys(block, BreakerKeys.MULTIPLIER);
      noteIgnoredKeys(Layers.NONE, BreakerKeys.MAX_WAIT);
    }
  }

  private void exceptionLists() throws ImportException {
    List<String> recorded = source.classes("recordExceptions");
    List<String> ignored = source.classes("ignoreExceptions");
    if (recorded.isEmpty() && source.find("recordFailurePredicate") != null) {
      draft.failures(FailureKeys.RECORD_EXCEPTIONS, recorded);
      draft.notes.add("The agent's own idea of a failure stands in for recordFailurePredicate.");
    } else if (!recorded.isEmpty()) {
      draft.failures(FailureKeys.RECORD_EXCEPTIONS, recorded);
    }
    draft.failures(FailureKeys.IGNORE_EXCEPTIONS, ignored);
    if ((!recorded.isEmpty() || !ignored.isEmpty())
        && (draft.retries() || !draft.fallbacks.isEmpty())) {
      draft.notes.add(
          "The breaker's exception lists also decide what reaches the retry and the fallback. In Resilience4j they did not.");
    }
  }

  private void retry() throws ImportException {
    draft.begin(PolicyKeys.RETRY);
    double attempts =
        draft.put(RetryKeys.MAX_ATTEMPTS, (double) source.count("maxAttempts", 3), true);
    retryWaits(attempts);
    List<String> retried = source.classes("retryExceptions");
    draft.putClasses(RetryKeys.RETRY_EXCEPTIONS, retried);
    draft.putClasses(RetryKeys.IGNORE_EXCEPTIONS, source.classes("ignoreExceptions"));
    draft.put(
        RetryKeys.BUDGET,
        "false  # Resilience4j has none; without this line the agent stops retry storms");
    if (retried.isEmpty() && source.find("retryExceptionPredicate") != null) {
      draft.switchRetryOff(
          "retryExceptionPredicate chose what to repeat; list those under retryExceptions first");
    }
  }

  /**
   * Resilience4j makes the waits in the nearest block that has a waitDuration, from what that block
   * has or inherits. Each optional number counts only along with the ones before it.
   */
  private void retryWaits(double attempts) throws ImportException {
    Layers block = source.from(RetryKeys.WAIT.name);

    boolean grows = block.flag(RetryKeys.BACKOFF.name, false);
    boolean random = block.flag(RetryKeys.RANDOMIZED.name, false);
    boolean hasMultiplier = grows && block.find(RetryKeys.MULTIPLIER.name) != null;
    boolean hasFactor =
        random && (!grows || hasMultiplier) && block.own(RetryKeys.FACTOR.name) != null;
    boolean capped =
        hasMultiplier && (!random || hasFactor) && block.find(RetryKeys.MAX_WAIT.name) != null;
    double cap = capped ? block.millis(RetryKeys.MAX_WAIT.name, 0) : RetryKeys.MAX_WAIT.max();
    double wait = block.millis(RetryKeys.WAIT.name, 500);
    double longest = draft.put(RetryKeys.WAIT, capped ? Math.min(wait, cap) : wait, true);
    draft.put(RetryKeys.BACKOFF, String.valueOf(grows));
    if (grows) {
      longest *=
          Math.pow(
              draft.copy(RetryKeys.MULTIPLIER, block, MULTIPLIER),
              Math.min(100, Math.max(0, attempts - 2)));
    }
    draft.put(RetryKeys.JITTER, random ? "randomized" : "none");
    if (random) {
      longest *= 1 + draft.copy(RetryKeys.FACTOR, hasFactor ? block : Layers.NONE, 0.5);
    }
    if (grows || random) {
      // With no cap in the source, the agent's own must lie above every wait.
      boolean bounded = !capped && attempts <= 100;
      draft.put(RetryKeys.MAX_WAIT, bounded ? Math.min(cap, Math.ceil(longest)) : cap, true);
    }
    noteIgnoredKeys(block, RetryKeys.BACKOFF, RetryKeys.RANDOMIZED);
    noteIgnoredKeys(hasMultiplier ? block : Layers.NONE, RetryKeys.MULTIPLIER);
    noteIgnoredKeys(hasFactor ? block : Layers.NONE, RetryKeys.FACTOR);
    noteIgnoredKeys(capped ? block : Layers.NONE, RetryKeys.MAX_WAIT);
  }

  /** Notes the keys that are set, but not where Resilience4j takes them from. */
  private void noteIgnoredKeys(Layers effective, Setting<?>... settings) throws ImportException {
    for (Setting<?> setting : settings) {
      Property written = source.find(setting.name);
      Property taken = effective.find(setting.name);
      if (written != null
          && (setting.type == ValueType.BOOLEAN
              ? written.flag() != effective.flag(setting.name, false)
              : taken == null || !taken.value.equals(written.value))) {
        draft.notes.add(
            written
                + " was left out: Resilience4j ignores it here, since the wait or another key that it needs is not set beside it.");
      }
    }
  }

  private void timeLimiter() throws ImportException {
    draft.timeout(source.millis("timeoutDuration", 1000), source.find("timeoutDuration") != null);
    String cancel = PolicyKeys.CANCEL_RUNNING_FUTURE.name;
    draft.flag(
        PolicyKeys.CANCEL_RUNNING_FUTURE, source.flag(cancel, true), source.find(cancel) != null);
  }

  private void rateLimiter() throws ImportException {
    draft.begin(PolicyKeys.RATE_LIMITER);
    double period = source.millis(RateLimiterKeys.PERIOD.name, 0.0005);
    if (period > 0 && period < 1) {
      draft.put(
          RateLimiterKeys.LIMIT,
          Math.rint((double) source.count(RateLimiterKeys.LIMIT.name, 50) / period),
          true);
      draft.put(RateLimiterKeys.PERIOD, 1, true);
      draft.notes.add(
          "limitRefreshPeriod is below 1ms (Resilience4j's default is 500ns), so the same rate is given for 1ms. That hardly limits anything.");
    } else {
      draft.copy(RateLimiterKeys.LIMIT, source, 50);
      draft.put(RateLimiterKeys.PERIOD, period, true);
    }
    draft.copy(RateLimiterKeys.TIMEOUT, source, 5000);
  }

  private void bulkhead() throws ImportException {
    draft.begin(PolicyKeys.BULKHEAD);
    if (source.count(BulkheadKeys.MAX_CALLS.name, 25) == 0) {
      draft.rejectAll("maxConcurrentCalls is 0");
    }
    draft.copy(BulkheadKeys.MAX_CALLS, source, 25);
    draft.copy(BulkheadKeys.MAX_WAIT, source, 0);
  }

  private void threadPool() throws ImportException {
    draft.begin(PolicyKeys.BULKHEAD);
    int processors = Runtime.getRuntime().availableProcessors();
    long most = source.count(BulkheadKeys.MAX_THREADS.name, 0);
    long core = source.count(BulkheadKeys.CORE_THREADS.name, 0);
    if (most == 0 || core == 0) {
      draft.notes.add(
          "Resilience4j sizes this pool by the machine's processors. The sizes here are for "
              + processors
              + "; set them for production.");
    }
    double threads =
        draft.put(
            BulkheadKeys.MAX_THREADS,
            (double) (most == 0 ? Math.max(core, processors) : most),
            most > 0);
    if (core > threads) {
      draft.notes.add("coreThreadPoolSize was lowered to maxThreadPoolSize.");
    }
    draft.put(
        BulkheadKeys.CORE_THREADS,
        Math.min(threads, (double) (core == 0 ? Math.max(1, processors - 1) : core)),
        core > 0);
    draft.copy(BulkheadKeys.QUEUE, source, 100);
    draft.copy(BulkheadKeys.KEEP_ALIVE, source, 20);
  }
}
