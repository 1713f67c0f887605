package dev.resilience.agent.policy.bulkhead;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.rules.BulkheadSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds a bulkhead's limit from latency. There is none while latency is usual, so a healthy target
 * sees no rejections. Once calls take over twice as long, the limit is the concurrency at which
 * they would take just twice as long: enough to keep the target busy, with a short queue.
 *
 * <p>A target can also be slow for reasons of its own. So now and then the limit is halved for a
 * moment; if that does not make calls faster, their latency is taken as the new usual one.
 *
 * <p>Under a rule with a timeout, a {@link TargetWatch} decides when latency may set a limit, and
 * sets the limit itself while the target hangs.
 *
 * <p>Latencies are averaged as logarithms, which a few very slow calls do not move. This object's
 * monitor guards it.
 */
public final class AdaptiveLimit {
  /** The limit while there is none. */
  public static final int NONE = 1_000_000;

  private static final int LOWEST = 4;
  private static final int FEWEST_SAMPLES = 5;
  private static final int MOST_AWAITED_ROUNDS = 256;

  /** Logarithms of latency over the usual one. */
  private static final double TOLERATED = Math.log(2);

  private static final double CALM = Math.log(1.4);

  /** By how much halving the limit must lower latency to show that load is the cause. */
  private static final double RELIEF = Math.log(1.25);

  /** Added to every latency, so that the scheduler's jitter on very fast calls is no signal. */
  private static final long JITTER_NANOS = 2_000_000;

  private static final long SECOND = 1_000_000_000;
  private static final long SHORTEST_ROUND = SECOND / 20;
  private static final long BETWEEN_TRIALS = 3 * SECOND;
  private static final long MOST_BETWEEN_TRIALS = 12 * SECOND;
  private static final long CALM_BEFORE_RELEASE = 3 * SECOND;

  /** How long the usual latency takes to follow a rise that is too slow to look like overload. */
  private static final long DRIFT_NANOS = 120 * SECOND;

  private final Clock clock;
  private final IntConsumer onChange;
  private int limit = NONE;

  private @Nullable Round open;

  /** Those that take no more attempts and may still be judged, oldest first. */
  private final Deque<Round> awaited = new ArrayDeque<>(1);

  private long answers;
  private long rounds;
  private long judged;
  private long judgedAt;

  private double usual = Double.NaN;
  private double spread;
  private int usualRounds;
  private int slowRounds;
  private long calmSince;
  private long nextTrialAt;
  private long betweenTrials;

  /** During a trial, the latency and the limit from before it. */
  private double beforeTrial = Double.NaN;

  private int limitBeforeTrial;
  private boolean trialRepeated;

  /** When a call was last answered, or few were in flight. */
  private long movedAt;

  /** Whether the last tick found no call in flight. */
  private boolean isIdle;

  /** Whether slow calls set no limit for now, because they are answered in time. */
  private boolean toleratesLatency;

  /** Whether the limit is the one for a target that hangs, which latency does not change. */
  private boolean hung;

  /** The listener is called under the monitor, with each new limit. */
  public AdaptiveLimit(Clock clock, IntConsumer onChange) {
    this.clock = clock;
    this.onChange = onChange;
    judgedAt = clock.nanoTime();
    movedAt = judgedAt;
  }

  /**
   * The attempts that began in one stretch of time. They are judged together once nine in ten have
   * ended: going by when they end would mistake the quick ones of a burst for the usual.
   */
  public final class Round {
    private final long number = ++rounds;
    private final long start;
    private final long answersBefore = answers;
    private long lastBegunAt;
    private int begun;
    private int ended;
    private double concurrencySum;
    private int samples;
    private double sum;
    private double sumOfSquares;

    private Round(long start) {
      this.start = start;
    }

    /**
     * Takes how long an attempt took, or -1 if that says nothing about load.
     *
     * @param now the time on the limit's clock, which the caller has just read
     */
    public void end(long nanos, long now) {
      double latency = Math.log((double) (nanos + JITTER_NANOS));
      synchronized (AdaptiveLimit.this) {
        ended++;
        if (nanos >= 0) {
          movedAt = now;
          answers++;
          samples++;
          sum += latency;
          sumOfSquares += latency * latency;
        }
        judgeIfDue(now);
      }
    }

    private void judgeIfDue(long now) {
      if (this != open && number > judged && ended * 10 >= begun * 9 && samples >= FEWEST_SAMPLES) {
        judged = number;
        double mean = sum / samples;
        double variance = Math.max(0, sumOfSquares / samples - mean * mean);
        // A few samples may agree by chance, so the spread of earlier rounds counts too.
        spread = Math.max(variance, spread * 0.9);
        double margin = 3 * Math.sqrt(spread / samples);
        endRound(now, mean, margin, concurrencySum / begun);
      }
    }
  }

  /**
   * Notes an attempt, whose end the returned round must be told.
   *
   * @param concurrency the calls in flight, itself included
   * @param now the time on the limit's clock, which the caller has just read
   */
  public synchronized Round begin(int concurrency, long now) {
    Round last = open;
    long age = last == null ? 0 : now - last.start;
    if (last != null
        && ((last.begun >= 10 && age >= SHORTEST_ROUND)
            || (last.begun >= FEWEST_SAMPLES && age >= SECOND))) {
      open = null;
      if (awaited.size() == MOST_AWAITED_ROUNDS) {
        awaited.remove();
      }
      awaited.add(last);
      last.judgeIfDue(now);
    }
    judgeOverdue(now);
    if (open == null) {
      open = new Round(now);
    }
    open.lastBegunAt = now;
    open.begun++;
    open.concurrencySum += concurrency;
    return open;
  }

  /**
   * A queue grows while its calls are awaited. So a round counts as slow as soon as it would be
   * even if all its attempts ended now.
   */
  private void judgeOverdue(long now) {
    while (!awaited.isEmpty() && awaited.element().number <= judged) {
      awaited.remove();
    }
    Round oldest = awaited.peek();
    if (limit != NONE || oldest == null || oldest.ended * 2 >= oldest.begun) {
      return;
    }
    int out = oldest.begun - oldest.ended;
    int known = oldest.samples + out;
    double atLeast =
        (oldest.sum
                + out * Math.log((double) (Math.max(0, now - oldest.lastBegunAt) + JITTER_NANOS)))
            / known;
    double concurrency = oldest.concurrencySum / oldest.begun;
    if (isSlow(atLeast - 3 * Math.sqrt(spread / known), concurrency)) {
      judged = oldest.number;
      if (++slowRounds >= 2) {
        // The latency is not known yet, but follows from the rate of answers.
        double nanosEach = (now - oldest.start) / (answers - oldest.answersBefore + 1.0);
        engage(now, fitting(Math.max(atLeast, Math.log(concurrency * nanosEach)), concurrency));
      }
    }
  }

  private boolean isSlow(double latency, double concurrency) {
    return latency > usual + TOLERATED && concurrency > LOWEST;
  }

  /** What began under the old limit says nothing about the new one. */
  private void restart() {
    open = null;
    judged = rounds;
  }

  private void endRound(long now, double latency, double margin, double concurrency) {
    if (hung) {
      return;
    }
    if (Double.isNaN(usual) || latency + margin < usual) {
      usual = Double.isNaN(usual) ? latency + margin : (usual + latency + margin) / 2;
    }
    if (limit == NONE) {
      watch(now, latency, margin, concurrency);
    } else if (!Double.isNaN(beforeTrial)) {
      endTrial(now, latency);
    } else {
      steer(now, latency, concurrency);
    }
    judgedAt = now;
  }

  private void watch(long now, double latency, double margin, double concurrency) {
    slowRounds = isSlow(latency - margin, concurrency) ? slowRounds + 1 : 0;
    if (slowRounds >= 2) {
      engage(now, fitting(latency, concurrency));
    } else if (slowRounds == 0) {
      // An average of the first rounds, unless they already show a queue that grows.
      double early = latency - margin < usual + CALM ? 1.0 / ++usualRounds : 0;
      usual +=
          (latency - usual) * Math.min(1, Math.max(early, (now - judgedAt) / (double) DRIFT_NANOS));
    }
  }

  private void engage(long now, int first) {
    if (toleratesLatency) {
      slowRounds = 1;
      return;
    }
    slowRounds = 0;
    beforeTrial = Double.NaN;
    calmSince = now;
    nextTrialAt = now + SECOND / 2;
    betweenTrials = BETWEEN_TRIALS;
    restart();
    set(first);
  }

  private void steer(long now, double latency, double concurrency) {
    if (latency > usual + CALM) {
      calmSince = now;
    }
    int fitting = fitting(latency, concurrency);
    if (now - calmSince >= CALM_BEFORE_RELEASE) {
      set(NONE);
    } else if (calmSince == now && now - nextTrialAt >= 0) {
      beforeTrial = latency;
      limitBeforeTrial = limit;
      trialRepeated = false;
      restart();
      set(Math.max(1, (int) (concurrency / 2)));
    } else {
      set(latency > usual + TOLERATED ? fitting : Math.max(limit, fitting));
    }
  }

  private void endTrial(long now, double latency) {
    boolean relieved = latency < beforeTrial - RELIEF;
    if (!relieved && !trialRepeated) {
      // Taking an overloaded target's latency for the usual one is costly, so it takes two trials.
      trialRepeated = true;
      restart();
      set(Math.max(1, limit / 2));
      return;
    }
    beforeTrial = Double.NaN;
    nextTrialAt = now + betweenTrials;
    // A trial leaves the target partly idle, so they grow rare while they keep showing overload.
    betweenTrials = Math.min(MOST_BETWEEN_TRIALS, 2 * betweenTrials);
    restart();
    if (!relieved) {
      usual = Math.max(usual, latency);
    }
    set(relieved ? limitBeforeTrial : NONE);
  }

  /** In a queue, latency grows in proportion to concurrency. */
  private int fitting(double latency, double concurrency) {
    return (int)
        Math.max(
            LOWEST,
            Math.min(NONE - 1, Math.ceil(concurrency * Math.exp(usual + TOLERATED - latency))));
  }

  /** Calls that hang give no latency, so the limit stops where it is when none ends for long. */
  public synchronized void tick(int inFlight) {
    long now = clock.nanoTime();
    toleratesLatency = false; // A reload may have taken the rule's timeout away.
    hung = false;
    // The ticks of an idle JVM are far apart, so calls that follow a quiet tick may have just
    // begun.
    boolean wasIdle = isIdle;
    isIdle = inFlight == 0;
    if (inFlight <= LOWEST || wasIdle) {
      movedAt = now;
    } else if (inFlight < limit
        && now - movedAt
            > (Double.isNaN(usual)
                ? 10 * SECOND
                : Math.max(SECOND, 4 * Math.exp(usual + Math.sqrt(spread))))) {
      engage(now, inFlight);
    }
  }

  /** Takes the place of {@link #tick} under a rule with a timeout. */
  public synchronized void follow(TargetWatch target) {
    boolean hangs = target.limit() != NONE;
    boolean tolerates = !target.isOverloaded();
    if (hangs || hung || (toleratesLatency && !tolerates && limit == NONE)) {
      // Calls that began during a hang, or before the timeouts, say nothing about the load now.
      restart();
      slowRounds = 0;
      beforeTrial = Double.NaN;
      set(target.limit());
    }
    hung = hangs;
    toleratesLatency = tolerates;
  }

  private void set(int next) {
    if (next != limit) {
      limit = next;
      onChange.accept(next);
    }
  }

  /** Whether a bulkhead's limit stands for none. One that the user wrote never does. */
  public static boolean isNone(@Nullable BulkheadSettings settings, int limit) {
    return limit == NONE && settings != null && settings.auto;
  }

  /** The running count of attempts that succeeded or timed out. Getting a connection is none. */
  public synchronized long answers() {
    return answers;
  }
}
