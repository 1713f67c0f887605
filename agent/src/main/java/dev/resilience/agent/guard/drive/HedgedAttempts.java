package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.HedgeSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * An async attempt and its hedges. Each passes the guard as an attempt of its own. The first answer
 * that is no failure wins and the others are cancelled; if all fail, the first one's failure
 * stands.
 */
final class HedgedAttempts {
  private final Call first;
  private final @Nullable AttemptRecord outer;
  private final HedgeSettings settings;
  private final Executor attempts;
  private final Runnable decided;

  /** This object's monitor guards the rest. */
  private final Set<AsyncAttempt> running = new HashSet<>();

  private @Nullable Call winner;
  private @Nullable Future<?> timer;
  private int started = 1;
  private boolean firstEnded;
  private boolean stopped;
  private boolean over;

  /**
   * Prepares the hedges of one attempt.
   *
   * @param attempts runs a hedge in the caller's context
   * @param decided is run once the first call holds the outcome
   */
  HedgedAttempts(
      Call first,
      @Nullable AttemptRecord outer,
      HedgeSettings settings,
      Executor attempts,
      Runnable decided) {
    this.first = first;
    this.outer = outer;
    this.settings = settings;
    this.attempts = attempts;
    this.decided = decided;
  }

  /** Is called once the first attempt's body has returned its future. */
  synchronized void start(AsyncAttempt firstAttempt) {
    if (!firstEnded) {
      running.add(firstAttempt);
    }
    if (!firstEnded && !firstAttempt.record.leftTransactionToCaller()) {
      scheduleHedge(first.snapshot());
    }
  }

  static long delayNanos(HedgeSettings settings, Guard guard) {
    return settings.delay != null
        ? Environment.nanos(settings.delay)
        : guard.traffic.recentP95Nanos();
  }

  private void scheduleHedge(Call template) {
    Guard guard = template.guard();
    long delay = delayNanos(settings, guard);
    if (delay != Environment.NEVER && started < settings.maxAttempts) {
      timer = guard.environment.schedule(delay, () -> attempts.execute(() -> hedge(template)));
    }
  }

  private void hedge(Call template) {
    if (!first.mayLeaveThread() || first.mayHaveUnseenTransaction()) {
      return;
    }
    Call call = template.snapshot();
    AsyncAttempt attempt;
    synchronized (this) {
      if (over || stopped || winner != null || !call.admitHedge()) {
        return;
      }
      started++;
      attempt =
          new AsyncAttempt(
              call,
              new AttemptRecord(outer, call, null),
              (ended, outcome) -> ended(call, ended, outcome));
      running.add(attempt);
      scheduleHedge(template);
    }
    attempt.start();
    attempt.bodyEnded(DetachedAttempt.run(call, attempt.record));
    if (isLost()) { // That came too early to reach it.
      attempt.lose();
    }
  }

  private synchronized boolean isLost() {
    return stopped || winner != null;
  }

  /** Takes the outcome of the first attempt or of a hedge. */
  void ended(Call call, AsyncAttempt attempt, Outcome outcome) {
    List<AsyncAttempt> losers = Collections.emptyList();
    boolean decides;
    synchronized (this) {
      running.remove(attempt);
      if (winner != null && outcome.thrown instanceof CancellationException) {
        call.recordLostRace();
      } else {
        call.record(outcome.result, outcome.thrown, outcome.expiry);
      }
      firstEnded |= call == first;
      if (winner == null && !stopped && !over && call.verdict() != Verdict.FAILURE) {
        winner = call;
        losers = new ArrayList<>(running);
      } else if (call != first) {
        call.discardResult();
      }
      decides = !over && firstEnded && (winner != null || stopped || running.isEmpty());
      over |= decides;
      if (over && timer != null) {
        timer.cancel(false);
      }
      if (decides && winner != null && winner != first) {
        first.adopt(winner);
      }
    }
    for (AsyncAttempt loser : losers) {
      loser.lose();
    }
    if (decides) {
      decided.run();
    }
  }

  /** The caller no longer waits. */
  void stop(boolean timedOut, boolean mayInterrupt) {
    List<AsyncAttempt> all;
    synchronized (this) {
      stopped = true;
      all = new ArrayList<>(running);
    }
    for (AsyncAttempt attempt : all) {
      attempt.stop(timedOut, mayInterrupt);
    }
  }
}
