package dev.resilience.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.resilience.agent.policy.breaker.Ticket;
import dev.resilience.rules.BreakerSettings;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.LI_Result;
import org.openjdk.jcstress.infra.results.L_Result;

/** Races over the one probe slot of a breaker whose wait is over. */
public final class ProbeRaces {
  private static WatchedBreaker readyToProbe() {
    return new WatchedBreaker(
            WatchedBreaker.settings(BreakerSettings.WindowType.COUNT_BASED, 4, 4, 1))
        .readyToProbe();
  }

  private ProbeRaces() {}

  /** Two callers and the timer all find the wait over. */
  @JCStressTest
  @Outcome(id = "OPEN HALF_OPEN, 1", expect = ACCEPTABLE, desc = "one transition, one probe")
  @State
  public static class TwoCallers {
    private final WatchedBreaker watched = readyToProbe();
    private boolean first;
    private boolean second;

    @Actor
    public void one() {
      first = watched.breaker.admit() != null;
    }

    @Actor
    public void other() {
      watched.breaker.tick();
      second = watched.breaker.admit() != null;
    }

    @Arbiter
    public void after(LI_Result r) {
      r.r1 = watched.history();
      r.r2 = (first ? 1 : 0) + (second ? 1 : 0);
    }
  }

  /** Under the auto wait, two callers find that the first of three probes has hung for a wait. */
  @JCStressTest
  @Outcome(
      id = {"1, 0", "0, 1"},
      expect = ACCEPTABLE,
      desc = "exactly one more probe goes")
  @State
  public static class PassingAHungProbe {
    private final WatchedBreaker watched =
        new WatchedBreaker(
                WatchedBreaker.settings(BreakerSettings.WindowType.COUNT_BASED, 4, 4, 3, null))
            .readyToProbe();

    public PassingAHungProbe() {
      watched.admitted();
      watched.advance(WatchedBreaker.SECOND);
    }

    @Actor
    public void one(II_Result r) {
      r.r1 = watched.breaker.admit() == null ? 0 : 1;
    }

    @Actor
    public void other(II_Result r) {
      r.r2 = watched.breaker.admit() == null ? 0 : 1;
    }
  }

  /** A slot that comes back is given out exactly once. */
  @JCStressTest
  @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "to the racing caller")
  @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "to the next")
  @State
  public static class ReleaseAndAdmit {
    private final WatchedBreaker watched = readyToProbe();
    private final Ticket probe = watched.admitted();

    @Actor
    public void release() {
      probe.release();
    }

    @Actor
    public void admit(II_Result r) {
      r.r1 = watched.breaker.admit() == null ? 0 : 1;
    }

    @Arbiter
    public void after(II_Result r) {
      r.r2 = watched.call(false);
    }
  }

  /** A probe answers just as it expires, and counts once. */
  @JCStressTest
  @Outcome(id = "OPEN HALF_OPEN CLOSED", expect = ACCEPTABLE, desc = "the answer won")
  @Outcome(id = "OPEN HALF_OPEN OPEN", expect = ACCEPTABLE, desc = "the expiry won")
  @State
  public static class AnswerAndExpiry {
    private final WatchedBreaker watched = readyToProbe();
    private final Ticket probe = watched.admitted();

    @Actor
    public void answer() {
      probe.record(false, false, null);
    }

    @Actor
    public void expire() {
      watched.advance(10 * WatchedBreaker.SECOND);
      watched.breaker.tick();
    }

    @Arbiter
    public void after(L_Result r) {
      r.r1 = watched.history();
    }
  }
}
