package dev.resilience.agent.policy.bulkhead;

import dev.resilience.agent.policy.Clock;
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
 * <p>Latencies are averaged as logarithms, which a few very slow calls do not move. This object's
 * monitor guards it.
 */
public final class AdaptiveLimit {
  public static final int NONE = 1_000_000;
  private static final int LOWEST = 4;
  private static final int FEWEST_SAMPLES = 5;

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
  private static final long CALM_BEFORE_RELEASE = 3 * SECOND;

  /** How long the usual latency takes to follow a rise that is too slow to look like overload. */
  private static final long DRIFT_NANOS = 120 * SECOND;

  private final Clock clock;
  private final IntConsumer onChange;
  private int limit = NONE;

  private @Nullable Round open;
  private long rounds;
  private long judged;
  private long judgedAt;

  private double usual = Double.NaN;
  private double spread;
  private int usualRounds;
  private int slowRounds;
  private long calmSince;
  private long nextTrialAt;

  /** During a trial, the latency and the limit from before it. */
  private double beforeTrial = Double.NaN;

  private int limitBeforeTrial;

  /** When a call was last answered, or few were in flight. */
  private long movedAt;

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
    private final long start = clock.nanoTime();
    private int begun;
    private int ended;
    private double concurrencySum;
    private int samples;
    private double sum;
    private double sumOfSquares;

    /** Takes how long an attempt took, or -1 if that says nothing about load. */
    public void end(long nanos) {
      synchronized (AdaptiveLimit.this) {
        ended++;
        if (nanos >= 0) {
          movedAt = clock.nanoTime();
          double latency = Math.log((double) (nanos + JITTER_NANOS));
          samples++;
          sum += latency;
          sumOfSquares += latency * latency;
        }
        judgeIfDue();
      }
    }

    private void judgeIfDue() {
      if (this != open && number > judged && ended * 10 >= begun * 9 && samples >= FEWEST_SAMPLES) {
        judged = number;
        double mean = sum / samples;
        double variance = Math.max(0, sumOfSquares / samples - mean * mean);
        // A few samples may agree by chance, so the spread of earlier rounds counts too.
        spread = Math.max(variance, spread * 0.9);
        double margin = 3 * Math.sqrt(spread / samples);
        endRound(clock.nanoTime(), mean, margin, concurrencySum / begun);
      }
    }
  }

  /**
   * Notes an attempt, whose end the returned round must be told.
   *
   * @param concurrency the calls in flight, itself included
   */
  public synchronized Round begin(int concurrency) {
    Round last = open;
    long age = last == null ? 0 : clock.nanoTime() - last.start;
    if (last != null
        && ((last.begun >= 20 && age >= SHORTEST_ROUND)
            || (last.begun >= FEWEST_SAMPLES && age >= SECOND))) {
      open = null;
      last.judgeIfDue();
    }
    if (open == null) {
      open = new Round();
    }
    open.begun++;
    open.concurrencySum += concurrency;
    return open;
  }

  /** What began under the old limit says nothing about the new one. */
  private void restart() {
    open = null;
    judged = rounds;
  }

  private void endRound(long now, double latency, double margin, double concurrency) {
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
    slowRounds = latency - margin > usual + TOLERATED && concurrency > LOWEST ? slowRounds + 1 : 0;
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
    slowRounds = 0;
    beforeTrial = Double.NaN;
    calmSince = now;
    nextTrialAt = now + SECOND / 2;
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
      restart();
      set(Math.max(1, (int) (concurrency / 2)));
    } else {
      set(latency > usual + TOLERATED ? fitting : Math.max(limit, fitting));
    }
  }

  private void endTrial(long now, double latency) {
    boolean relieved = latency < beforeTrial - RELIEF;
    beforeTrial = Double.NaN;
    nextTrialAt = now + BETWEEN_TRIALS;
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
    if (inFlight <= LOWEST) {
      movedAt = now;
    } else if (inFlight < limit
        && now - movedAt
            > (Double.isNaN(usual)
                ? 10 * SECOND
                : Math.max(SECOND, 4 * Math.exp(usual + Math.sqrt(spread))))) {
      engage(now, inFlight);
    }
  }

  private void set(int next) {
    if (next != limit) {
      limit = next;
      onChange.accept(next);
    }
  }

  public synchronized int limit() {
    return limit;
  }
}
