package dev.resilience.agent.observe.metrics;

import dev.resilience.agent.guard.Bulkheads;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.IsolationPool;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.observe.metrics.MeterGroup.Family;
import dev.resilience.agent.observe.view.Counts;
import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.ThreadPoolSettings;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The meters of one guard, for the policies that it has. They are made anew for each export, since
 * a registry would hold 30 KB for them.
 */
final class GuardMeters {
  private static final List<Count> ACTIONS = Counts.actions();
  private static final String BULKHEAD = "resilience4j.bulkhead.";
  private static final String LIMITER = "resilience4j.ratelimiter.";

  private final Guard guard;

  // The fields below are what one export must know of the earlier ones.

  private final List<Latencies> latencies = new ArrayList<>();

  /** A difference of two counts can dip while a call ends, which would read as a restart. */
  private long successfulWithoutRetry;

  private long failedInTime;

  GuardMeters(Guard guard) {
    this.guard = guard;
    latencies.add(new Latencies(guard, Verdict.HEALTHY, Count.SUCCESSFUL));
    latencies.add(new Latencies(guard, Verdict.FAILURE, Count.FAILED));
    latencies.add(new Latencies(guard, Verdict.IGNORED, Count.IGNORED));
  }

  void export(MeterGroup group) {
    Plan plan = guard.plan();
    BreakerMeters.export(guard, plan, group);
    for (Latencies each : latencies) {
      group
          .tagged("kind", Counts.word(each.count))
          .timer("resilience4j.circuitbreaker.calls", "Attempts that have ended", each.read());
    }
    actions(plan.rule, group);
    group.gauge(
        "resilience.waiting",
        "Calls and consumers that wait in place of being rejected",
        guard.waiters.count());
    if (plan.rule.retry != null) {
      retry(group);
    }
    if (plan.rule.timeout != null || plan.rule.idleTimeout != null) {
      timeLimiter(group);
    }
    if (plan.bulkhead != null) {
      bulkhead(plan.bulkhead, group);
    }
    if (plan.pool != null && plan.rule.bulkhead != null && plan.rule.bulkhead.threadPool != null) {
      pool(plan.pool, plan.rule.bulkhead.threadPool, group);
    }
    if (plan.limiter != null) {
      rateLimiter(plan.limiter, group);
    }
  }

  private long get(Count count) {
    return guard.counters.get(count);
  }

  /** Exports counters that are still 0 too, since a rate misses the first value of a new series. */
  private void actions(Rule rule, MeterGroup group) {
    Set<Count> fallbacks = EnumSet.noneOf(Count.class);
    for (FallbackSettings fallback : rule.fallback) {
      fallbacks.add(Count.of(fallback));
      fallbacks.add(Count.FALLBACK_NONE);
    }
    Family rejections = group.counters("resilience.rejections", "Attempts turned away", "cause");
    Family answers =
        group.counters("resilience.fallbacks", "Calls that went to the fallbacks", "kind");
    Family verdicts =
        group.counters(
            "resilience.shadow.verdicts", "What a shadow rule would have done", "verdict");
    for (Count count : ACTIONS) {
      String word = Counts.word(count);
      String rest = word.substring(word.indexOf('_') + 1);
      if (Counts.isRejection(count)) {
        rejections.add(rest, get(count));
      } else if (!Counts.isFallback(count)) {
        group.counter("resilience." + word.replace('_', '.'), "Calls " + count.words, get(count));
      } else if (fallbacks.contains(count)) {
        answers.add(rest, get(count));
      } else {
        continue;
      }
      if (rule.mode == Rule.Mode.SHADOW) {
        verdicts.add(word, guard.wouldHave.get(count));
      }
    }
  }

  private void retry(MeterGroup group) {
    successfulWithoutRetry =
        Math.max(successfulWithoutRetry, get(Count.SUCCESSFUL) - get(Count.SUCCESSFUL_WITH_RETRY));
    group
        .counters(
            "resilience4j.retry.calls", "Calls, by how they ended before any fallback", "kind")
        .add("successful_without_retry", successfulWithoutRetry)
        .add("successful_with_retry", get(Count.SUCCESSFUL_WITH_RETRY))
        .add("failed_with_retry", get(Count.FAILED_WITH_RETRY))
        .add("failed_without_retry", get(Count.FAILED_WITHOUT_RETRY));
  }

  private void timeLimiter(MeterGroup group) {
    failedInTime = Math.max(failedInTime, get(Count.FAILED) - get(Count.TIMEOUTS));
    group
        .counters("resilience4j.timelimiter.calls", "Attempts under a timeout", "kind")
        .add("successful", get(Count.SUCCESSFUL))
        .add("failed", failedInTime)
        .add("timeout", get(Count.TIMEOUTS));
  }

  private static void bulkhead(Bulkheads bulkhead, MeterGroup group) {
    int limit = bulkhead.calls.limit();
    int free = Math.max(0, limit - bulkhead.inUse());
    group.gauge(BULKHEAD + "available.concurrent.calls", "Free permits", free);
    group.gauge(BULKHEAD + "max.allowed.concurrent.calls", "All permits", limit);
  }

  private static void pool(IsolationPool pool, ThreadPoolSettings settings, MeterGroup group) {
    group.gauge(BULKHEAD + "queue.depth", "Calls that wait for a thread", pool.queued());
    group.gauge(
        BULKHEAD + "queue.capacity", "Calls that may wait for a thread", settings.queueCapacity);
    group.gauge(BULKHEAD + "thread.pool.size", "Threads", pool.threads());
    group.gauge(
        BULKHEAD + "core.thread.pool.size",
        "Threads before calls wait",
        settings.coreThreadPoolSize);
    group.gauge(BULKHEAD + "max.thread.pool.size", "The most threads", settings.maxThreadPoolSize);
  }

  private static void rateLimiter(RateLimiter limiter, MeterGroup group) {
    group.gauge(
        LIMITER + "available.permissions", "Calls that could pass now", limiter.available());
    group.gauge(
        LIMITER + "waiting_threads", "Calls that wait for their turn", (double) limiter.waiting());
  }
}
