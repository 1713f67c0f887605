package dev.resilience.agent.guard;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.bulkhead.AdaptiveLimit;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.policy.bulkhead.TargetWatch;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.BulkheadSettings;
import org.jspecify.annotations.Nullable;

/** Bulkhead state: a guard's own, or that of every guard which gives one {@code shared} name. */
public final class Bulkheads {
  public final Bulkhead calls;

  /** Threads that wait for a connection take these permits, and so cannot starve its holders. */
  public final Bulkhead connecting;

  private final String name;
  private volatile @Nullable IsolationPool pool;

  private volatile @Nullable AdaptiveLimit adaptive;

  /** Made at the first tick under a timeout. Only the ticking thread uses it and the two counts. */
  private @Nullable TargetWatch watch;

  private long answersSeen;
  private long succeededSeen;

  Bulkheads(String name, BulkheadSettings settings) {
    this.name = name;
    calls = new Bulkhead(settings.maxConcurrentCalls);
    connecting = new Bulkhead(settings.maxConcurrentCalls);
  }

  /** The permits in use of whichever bulkhead is nearer to rejecting. */
  public int inUse() {
    return Math.max(calls.inUse(), connecting.inUse());
  }

  synchronized void configure(BulkheadSettings settings, Environment environment) {
    if (!settings.auto) {
      adaptive = null;
      setLimit(settings.maxConcurrentCalls);
    } else if (adaptive == null) {
      adaptive = new AdaptiveLimit(environment::now, this::adapt);
      setLimit(AdaptiveLimit.NONE);
    }
    IsolationPool current = pool;
    if (settings.threadPool == null) {
      pool = null;
    } else if (current == null) {
      pool = new IsolationPool(name, settings.threadPool);
    } else {
      current.configure(settings.threadPool);
    }
  }

  /** Lets an {@code auto} limit see what time alone brings about. */
  public void tick(Guard guard) {
    AdaptiveLimit current = adaptive;
    if (current == null) {
      return;
    }
    Plan plan = guard.plan();
    // The rules that share a bulkhead may have different timeouts, and different targets.
    if (plan.timeoutNanos == Environment.NEVER
        || plan.rule.bulkhead == null
        || plan.rule.bulkhead.shared != null) {
      watch = null;
      current.tick(calls.inUse());
      return;
    }
    if (watch == null) {
      watch = new TargetWatch();
    }
    // A database may go on giving out connections while every statement hangs.
    long answers = current.answers();
    long succeeded = guard.counters.get(Count.SUCCESSFUL);
    boolean hasMoved =
        succeeded != succeededSeen
            && (answers != answersSeen || calls.inUse() < TargetWatch.MANY_CALLS);
    answersSeen = answers;
    succeededSeen = succeeded;
    watch.tick(
        guard.environment.now(),
        inUse(),
        hasMoved,
        guard.counters.get(Count.TIMEOUTS) + guard.wouldHave.get(Count.TIMEOUTS),
        plan.timeoutNanos,
        guard.traffic::healthyP99Nanos);
    current.follow(watch);
  }

  /** Calls in flight may still report to a limit that a reload has replaced. */
  private void adapt(int limit) {
    AdaptiveLimit current = adaptive;
    if (current != null && Thread.holdsLock(current)) {
      setLimit(limit);
    }
  }

  private void setLimit(int limit) {
    calls.setLimit(limit);
    connecting.setLimit(limit);
  }

  /** Returns null unless the limit is {@code auto}. */
  @Nullable AdaptiveLimit adaptive() {
    return adaptive;
  }

  @Nullable IsolationPool pool() {
    return pool;
  }
}
