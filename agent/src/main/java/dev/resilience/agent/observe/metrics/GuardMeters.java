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
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The meters of one guard, for the policies that it has. They are made anew for each export, since
 * a registry would hold 30 KB for them.
 */
final class GuardMeters {
  private static final List<Count> ACTIONS = Counts.actions();

  private final MeterGroup group;
  private final Guard guard;
  private final Plan plan;
  private final Exported exported;

  /** What one export of a guard must know of the earlier ones. */
  static final class Exported {
    final Latencies successful;
    final Latencies failed;
    final Latencies ignored;

    /** A difference of two counts can dip while a call ends, which would read as a restart. */
    double successfulWithoutRetry;

    double failedInTime;

    Exported(Guard guard) {
      successful = new Latencies(guard, Verdict.HEALTHY, Count.SUCCESSFUL);
      failed = new Latencies(guard, Verdict.FAILURE, Count.FAILED);
      ignored = new Latencies(guard, Verdict.IGNORED, Count.IGNORED);
    }
  }

  GuardMeters(Guard guard, Exported exported, Consumer<Meter> exporter) {
    this.guard = guard;
    this.exported = exported;
    plan = guard.plan();
    group = new MeterGroup(exporter, Tags.of("name", guard.name, "target", guard.target));
  }

  void export() {
    new BreakerMeters(group, guard, plan).export();
    calls(exported.successful, Count.SUCCESSFUL);
    calls(exported.failed, Count.FAILED);
    calls(exported.ignored, Count.IGNORED);
    actions();
    group.gauge(
        "resilience.waiting",
        "Calls and consumers that wait in place of being rejected",
        guard.waiters.count());
    if (plan.rule.retry != null) {
      retry();
    }
    if (plan.rule.timeout != null || plan.rule.idleTimeout != null) {
      timeLimiter();
    }
    if (plan.bulkhead != null) {
      bulkhead(plan.bulkhead);
    }
    if (plan.pool != null && plan.rule.bulkhead != null && plan.rule.bulkhead.threadPool != null) {
      pool(plan.pool, plan.rule.bulkhead.threadPool);
    }
    if (plan.limiter != null) {
      rateLimiter(plan.limiter);
    }
  }

  private double get(Count count) {
    return (double) guard.counters.get(count);
  }

  private void calls(Latencies latencies, Count count) {
    group
        .tagged("kind", Counts.word(count))
        .timer(
            "resilience4j.circuitbreaker.calls", "Attempts that have ended", latencies.snapshot());
  }

  /** Exports counters that are still 0 too, since a rate misses the first value of a new series. */
  private void actions() {
    Set<Count> fallbacks = EnumSet.noneOf(Count.class);
    for (FallbackSettings fallback : plan.rule.fallback) {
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
      if (plan.rule.mode == Rule.Mode.SHADOW) {
        verdicts.add(word, (double) guard.wouldHave.get(count));
      }
    }
  }

  private void retry() {
    exported.successfulWithoutRetry =
        Math.max(
            exported.successfulWithoutRetry,
            get(Count.SUCCESSFUL) - get(Count.SUCCESSFUL_WITH_RETRY));
    group
        .counters(
            "resilience4j.retry.calls", "Calls, by how they ended before any fallback", "kind")
        .add("successful_without_retry", exported.successfulWithoutRetry)
        .add("successful_with_retry", get(Count.SUCCESSFUL_WITH_RETRY))
        .add("failed_with_retry", get(Count.FAILED_WITH_RETRY))
        .add("failed_without_retry", get(Count.FAILED_WITHOUT_RETRY));
  }

  private void timeLimiter() {
    exported.failedInTime =
        Math.max(exported.failedInTime, get(Count.FAILED) - get(Count.TIMEOUTS));
    group
        .counters("resilience4j.timelimiter.calls", "Attempts under a timeout", "kind")
        .add("successful", get(Count.SUCCESSFUL))
        .add("failed", exported.failedInTime)
        .add("timeout", get(Count.TIMEOUTS));
  }

  private void bulkhead(Bulkheads bulkhead) {
    group.gauge(
        "resilience4j.bulkhead.available.concurrent.calls",
        "Free permits",
        Math.max(0, bulkhead.calls.limit() - bulkhead.inUse()));
    group.gauge(
        "resilience4j.bulkhead.max.allowed.concurrent.calls",
        "All permits",
        bulkhead.calls.limit());
  }

  private void pool(IsolationPool pool, ThreadPoolSettings settings) {
    group.gauge("resilience4j.bulkhead.queue.depth", "Calls that wait for a thread", pool.queued());
    group.gauge(
        "resilience4j.bulkhead.queue.capacity",
        "Calls that may wait for a thread",
        settings.queueCapacity);
    group.gauge("resilience4j.bulkhead.thread.pool.size", "Threads", pool.threads());
    group.gauge(
        "resilience4j.bulkhead.core.thread.pool.size",
        "Threads before calls wait",
        settings.coreThreadPoolSize);
    group.gauge(
        "resilience4j.bulkhead.max.thread.pool.size",
        "The most threads",
        settings.maxThreadPoolSize);
  }

  private void rateLimiter(RateLimiter limiter) {
    group.gauge(
        "resilience4j.ratelimiter.available.permissions",
        "Calls that could pass now",
        limiter.available());
    group.gauge(
        "resilience4j.ratelimiter.waiting_threads",
        "Calls that wait for their turn",
        (double) limiter.waiting());
  }
}
