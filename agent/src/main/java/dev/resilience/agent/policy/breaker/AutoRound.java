package dev.resilience.agent.policy.breaker;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The round of probes after the {@code auto} wait. One probe goes first, and the others follow once
 * a probe has succeeded. Until then another goes whenever the newest has hung for a whole wait.
 *
 * <p>After a quiet spell the failures that opened the breaker are out of date. Calls may then wait
 * briefly for the first probe, and its success alone closes the breaker.
 *
 * <p>Waits for a pooled connection are paced in the same way, but apart from the calls. A borrower
 * would otherwise take the turn of the statement for which an earlier borrower got its connection.
 */
final class AutoRound extends HalfOpen {
  /** Probes that are further apart than this cannot find a recovery within two seconds. */
  private static final long WIDEST_SPACING = TimeUnit.MILLISECONDS.toNanos(1800);

  /** A quiet spell is at least this long, counted from when a probe could have gone. */
  private static final long QUIET_SPELL = TimeUnit.SECONDS.toNanos(3);

  private static final long LONGEST_WAIT_FOR_PROBE = TimeUnit.SECONDS.toNanos(2);

  /** When the round was due or, once it has had probes, when a call last came or a probe ended. */
  private long activeAt;

  private long quietEndedAt;
  private long admitted;
  private @Nullable Probe newestCall;
  private @Nullable Probe newestBorrow;
  private @Nullable Probe firstSuccess;
  private long slowestSuccessNanos;

  /** The earliest time for the next round, going by the probes that have failed. */
  private long nextRoundAt;

  AutoRound(CircuitBreaker breaker, long since, long dueAt, Outage outage, boolean routine) {
    super(breaker, since, outage, routine);
    nextRoundAt = since;
    activeAt = dueAt;
  }

  @Override
  @Nullable Ticket takeSlot(boolean asProbe) {
    long now = breaker.clock.nanoTime();
    if (now - activeAt >= QUIET_SPELL && outage.calls.size() + outage.borrows.size() == 0) {
      quietNanos = now - activeAt;
      quietEndedAt = now;
    }
    activeAt = now;
    if (!asProbe && firstSuccess != null) {
      return bystander;
    }
    if (!hasTurn(outage.calls, newestCall, now)
        || (!asProbe && !hasTurn(outage.borrows, newestBorrow, now))) {
      return null;
    }
    Probe probe = new Probe(!asProbe, now);
    probe.peers().put(probe, now);
    if (asProbe) {
      newestCall = probe;
    } else {
      newestBorrow = probe;
    }
    return probe;
  }

  private boolean hasTurn(Map<Ticket, Long> probes, @Nullable Probe newest, long now) {
    return probes.size() < permitted() && nanosUntilTurn(newest, now) == 0;
  }

  private long nanosUntilTurn(@Nullable Probe newest, long now) {
    return newest == null || firstSuccess != null || !newest.isInFlight()
        ? 0
        : Math.max(0, newest.spacingNanos - (now - newest.admittedAt));
  }

  @Override
  long nanosUntilProbe() {
    synchronized (breaker) {
      return nanosUntilTurn(newestCall, breaker.clock.nanoTime());
    }
  }

  @Override
  long nanosToFollowProbe() {
    synchronized (breaker) {
      long waited = breaker.clock.nanoTime() - quietEndedAt;
      return quietNanos == 0 ? 0 : Math.max(0, LONGEST_WAIT_FOR_PROBE - waited);
    }
  }

  @Override
  void expireProbes() {
    expire(outage.calls);
    expire(outage.borrows);
  }

  /** Calls that hang from before the round say nothing about the target now; the probes do. */
  @Override
  void trip(String reason) {}

  /** The wait counts from when a probe was sent, so the time that it took to fail is not added. */
  @Override
  long autoWait(long now) {
    return nextRoundAt == since ? super.autoWait(now) : Math.max(0, nextRoundAt - now);
  }

  private void deferNextRound(long time) {
    if (time - nextRoundAt > 0) {
      nextRoundAt = time;
    }
  }

  /** Holds a slot until it ends or expires, even if it was judged slow before that. */
  private final class Probe implements Ticket {
    private final long number = ++admitted;
    private final boolean borrows;
    private final long admittedAt;
    private final long waitNanos;

    /** How long this probe may hang before the next one goes. */
    private long spacingNanos;

    private long stoppedAfterNanos = Long.MAX_VALUE;
    private long retryAfterNanos;
    private boolean judged;

    Probe(boolean borrows, long now) {
      this.borrows = borrows;
      admittedAt = now;
      waitNanos = outage.autoWait(now, breaker.random);
      spacingNanos = waitNanos;
    }

    Map<Ticket, Long> peers() {
      return borrows ? outage.borrows : outage.calls;
    }

    boolean isInFlight() {
      return peers().containsKey(this);
    }

    @Override
    public boolean isProbe() {
      return true;
    }

    /**
     * Keeps a slot coming free through a hang. Under a short timeout it is enough to space the
     * probes evenly. Under a long one, the probe in the last slot is stopped when the next is due,
     * and the others keep their full time, so that a target which is merely slow can still pass.
     */
    @Override
    public long timeout(long nanos, boolean mayStopEarly) {
      synchronized (breaker) {
        int slots = permitted();
        if (nanos / slots <= WIDEST_SPACING) {
          spacingNanos = Math.max(waitNanos, nanos / slots);
          return nanos;
        }
        long shortened = waitNanos + 2 * slowestSuccessNanos;
        if (!mayStopEarly || slots == 1 || peers().size() < slots || shortened >= nanos) {
          return nanos;
        }
        stoppedAfterNanos = shortened;
        return shortened;
      }
    }

    @Override
    public void retryAfter(long nanos) {
      synchronized (breaker) {
        retryAfterNanos = Outage.boundedRetryAfter(nanos);
      }
    }

    @Override
    public Ticket recordHang() {
      synchronized (breaker) {
        if (isInFlight()) {
          judge(false, true, null);
        }
      }
      return this;
    }

    @Override
    public void record(boolean failed, boolean slow, @Nullable String what) {
      synchronized (breaker) {
        if (peers().remove(this) != null) {
          judge(failed, slow, what);
        }
      }
    }

    @Override
    public void release() {
      synchronized (breaker) {
        peers().remove(this);
      }
    }

    private void judge(boolean failed, boolean slow, @Nullable String what) {
      if (judged) {
        return;
      }
      judged = true;
      long now = breaker.clock.nanoTime();
      activeAt = now;
      if (failed || slow) {
        boolean stoppedEarly = now - admittedAt >= stoppedAfterNanos;
        if (retryAfterNanos > 0 || !(stoppedEarly || isOutdated())) {
          deferNextRound(admittedAt + (isInFlight() ? spacingNanos : waitNanos));
          if (retryAfterNanos > 0) {
            deferNextRound(now + retryAfterNanos);
          }
          count(failed, slow, what, firstSuccess == null);
        }
      } else if (!borrows) {
        firstSuccess = firstSuccess == null ? this : firstSuccess;
        slowestSuccessNanos = Math.max(slowestSuccessNanos, now - admittedAt);
        count(false, false, null, quietNanos > 0);
      }
    }

    /**
     * Whether a later probe has succeeded or still may, which tells more than this one's failure.
     */
    private boolean isOutdated() {
      return firstSuccess != null
          ? firstSuccess.number > number
          : isFollowedBy(newestCall) || isFollowedBy(newestBorrow);
    }

    private boolean isFollowedBy(@Nullable Probe other) {
      return other != null && other.number > number && other.isInFlight() && !other.judged;
    }
  }
}
