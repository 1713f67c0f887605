package dev.resilience.rules.importer;

import dev.resilience.rules.schema.BreakerKeys;
import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.Setting;

/** Writes a Hystrix command or thread pool into a draft, with the defaults of Hystrix 1.5. */
final class HystrixSettings {
  static final String POOL_OVERRIDE = "threadPoolKeyOverride";
  static final String FALLBACK_ENABLED = "fallback.enabled";

  private static final String BREAKER_ENABLED = "circuitBreaker.enabled";
  private static final String FORCE_OPEN = "circuitBreaker.forceOpen";
  private static final String FORCE_CLOSED = "circuitBreaker.forceClosed";
  private static final String VOLUME = "circuitBreaker.requestVolumeThreshold";
  private static final String ERRORS = "circuitBreaker.errorThresholdPercentage";
  private static final String SLEEP = "circuitBreaker.sleepWindowInMilliseconds";
  private static final String WINDOW = "metrics.rollingStats.timeInMilliseconds";
  private static final String STRATEGY = "execution.isolation.strategy";
  private static final String PERMITS = "execution.isolation.semaphore.maxConcurrentRequests";
  private static final String TIMEOUT = "execution.isolation.thread.timeoutInMilliseconds";
  private static final String TIMEOUT_ENABLED = "execution.timeout.enabled";
  private static final String INTERRUPT = "execution.isolation.thread.interruptOnTimeout";
  private static final String CORE = "coreSize";
  private static final String MAXIMUM = "maximumSize";
  private static final String DIVERGE = "allowMaximumSizeToDivergeFromCoreSize";
  private static final String QUEUE = "maxQueueSize";
  private static final String REJECTION = "queueSizeRejectionThreshold";
  private static final String KEEP_ALIVE = "keepAliveTimeMinutes";

  private HystrixSettings() {}

  static HystrixProperties commandKeys(Notes notes) {
    return new HystrixProperties(
        notes,
        POOL_OVERRIDE,
        FALLBACK_ENABLED,
        BREAKER_ENABLED,
        FORCE_OPEN,
        FORCE_CLOSED,
        VOLUME,
        ERRORS,
        SLEEP,
        WINDOW,
        STRATEGY,
        PERMITS,
        TIMEOUT,
        TIMEOUT_ENABLED,
        INTERRUPT);
  }

  static HystrixProperties poolKeys(Notes notes) {
    return new HystrixProperties(notes, CORE, MAXIMUM, DIVERGE, QUEUE, REJECTION, KEEP_ALIVE);
  }

  static boolean usesPool(Layers command) throws ImportException {
    return command.choice(STRATEGY, "THREAD", "SEMAPHORE").equals("THREAD");
  }

  static void breakerAndTimeout(Layers command, Draft draft) throws ImportException {
    if (command.flag(BREAKER_ENABLED, true)) {
      if (command.flag(FORCE_OPEN, false)) {
        draft.rejectAll(FORCE_OPEN + " is true");
      }
      if (command.flag(FORCE_CLOSED, false) || command.count(ERRORS, 50) > 100) {
        draft.notes.add(
            "There is no circuit breaker, because this one could never open by itself.");
      } else {
        breaker(command, draft);
      }
    }
    if (command.flag(TIMEOUT_ENABLED, true)) {
      draft.timeout((double) command.count(TIMEOUT, 1000), command.find(TIMEOUT) != null);
      boolean interrupts = command.flag(INTERRUPT, true);
      draft.flag(PolicyKeys.INTERRUPT_ON_TIMEOUT, interrupts, command.find(INTERRUPT) != null);
      if (!usesPool(command) || !interrupts) {
        draft.notes.add(
            "Hystrix let this call run on after its timeout. The agent STOPS it"
                + (interrupts ? "." : " where it needs no interrupt, as on a socket."));
      }
    }
  }

  private static void breaker(Layers command, Draft draft) throws ImportException {
    draft.begin(PolicyKeys.CIRCUIT_BREAKER);
    draft.put(BreakerKeys.WINDOW_TYPE, "TIME_BASED");
    long window = command.count(WINDOW, 10_000);
    if (window % 1000 != 0) {
      draft.notes.add(WINDOW + " was rounded up to whole seconds.");
    }
    draft.put(
        BreakerKeys.WINDOW_SIZE, Math.ceil((double) window / 1000), command.find(WINDOW) != null);
    copy(command, VOLUME, 20, draft, BreakerKeys.MINIMUM_CALLS);
    copy(command, ERRORS, 50, draft, BreakerKeys.FAILURE_RATE);
    copy(command, SLEEP, 5000, draft, BreakerKeys.WAIT);
    draft.put(BreakerKeys.PROBES, 1, false);
    draft.put(BreakerKeys.HALF_OPEN_WAIT, 0, false);
  }

  static void semaphore(Layers command, Draft draft) throws ImportException {
    draft.begin(PolicyKeys.BULKHEAD);
    if (command.count(PERMITS, 10) == 0) {
      draft.rejectAll(PERMITS + " is 0");
    }
    copy(command, PERMITS, 10, draft, BulkheadKeys.MAX_CALLS);
  }

  static void pool(Layers pool, Draft draft) throws ImportException {
    draft.begin(PolicyKeys.BULKHEAD);
    long core = pool.count(CORE, 10);
    Property written = pool.find(QUEUE);
    long queue = written == null ? 0 : Math.max(0, written.whole());
    long rejection = pool.count(REJECTION, 5);
    // A pool grows only when its queue is full, which a threshold at or below the size prevents.
    boolean grows = pool.flag(DIVERGE, false) && (queue == 0 || rejection > queue);
    long most = grows ? Math.max(core, pool.count(MAXIMUM, 10)) : core;
    double threads =
        draft.put(BulkheadKeys.MAX_THREADS, (double) most, grows || pool.find(CORE) != null);
    if (most > core) {
      draft.put(
          BulkheadKeys.CORE_THREADS, Math.min(threads, (double) core), pool.find(CORE) != null);
      draft.put(
          BulkheadKeys.KEEP_ALIVE,
          (double) pool.count(KEEP_ALIVE, 1) * 60_000,
          pool.find(KEEP_ALIVE) != null);
    } else if (pool.find(MAXIMUM) != null && pool.count(MAXIMUM, 0) > core) {
      draft.notes.add(
          pool.find(MAXIMUM) + " was left out: Hystrix never grew this pool past its coreSize.");
    }
    draft.put(BulkheadKeys.QUEUE, (double) Math.min(queue, rejection), written != null);
    if (rejection < queue) {
      draft.notes.add(
          "The queue holds "
              + rejection
              + " calls, since "
              + REJECTION
              + " is below "
              + QUEUE
              + ".");
    }
  }

  private static void copy(
      Layers source, String key, long byDefault, Draft draft, Setting<?> setting)
      throws ImportException {
    draft.put(setting, (double) source.count(key, byDefault), source.find(key) != null);
  }
}
