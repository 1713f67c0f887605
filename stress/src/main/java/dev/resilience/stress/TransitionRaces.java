package dev.resilience.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.resilience.rules.BreakerSettings;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.LI_Result;
import org.openjdk.jcstress.infra.results.L_Result;

/** Races over the window of a closed breaker. */
public final class TransitionRaces {

  private TransitionRaces() {}

  /** Either failure would open it. */
  @JCStressTest
  @Outcome(id = "OPEN", expect = ACCEPTABLE, desc = "one transition")
  @State
  public static class TwoFailures {
    private final WatchedBreaker watched =
        new WatchedBreaker(
            WatchedBreaker.settings(BreakerSettings.WindowType.COUNT_BASED, 2, 1, 1));

    @Actor
    public void one() {
      watched.call(true);
    }

    @Actor
    public void other() {
      watched.call(true);
    }

    @Arbiter
    public void after(L_Result r) {
      r.r1 = watched.history();
    }
  }

  /** Whichever comes second completes the minimum, and must see the other. */
  @JCStressTest
  @Outcome(id = "OPEN", expect = ACCEPTABLE, desc = "1 of 2 failed")
  @State
  public static class SuccessAndFailure {
    private final WatchedBreaker watched =
        new WatchedBreaker(
            WatchedBreaker.settings(BreakerSettings.WindowType.COUNT_BASED, 4, 2, 1));

    @Actor
    public void succeed() {
      watched.call(false);
    }

    @Actor
    public void fail() {
      watched.call(true);
    }

    @Arbiter
    public void after(L_Result r) {
      r.r1 = watched.history();
    }
  }

  /** The rate is at the threshold only at the second call, whoever looks first. */
  @JCStressTest
  @Outcome(id = "OPEN, 2", expect = ACCEPTABLE, desc = "opened on 1 of 2")
  @State
  public static class BreachThatLaterSuccessesWouldHide {
    private final WatchedBreaker watched =
        new WatchedBreaker(
            WatchedBreaker.settings(BreakerSettings.WindowType.COUNT_BASED, 9, 2, 1));

    public BreachThatLaterSuccessesWouldHide() {
      watched.call(true);
    }

    @Actor
    public void succeed() {
      watched.call(false);
    }

    @Actor
    public void lookAndSucceed() {
      watched.breaker.tick();
      watched.call(false);
    }

    @Arbiter
    public void after(LI_Result r) {
      r.r1 = watched.history();
      r.r2 = (int) watched.breaker.snapshot().bufferedCalls;
    }
  }

  /** Successes after a failure must push it out, though those before it were not counted. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "the failure left the window")
  @State
  public static class FailureIntoACleanWindow {
    private final WatchedBreaker watched =
        new WatchedBreaker(
            WatchedBreaker.settings(BreakerSettings.WindowType.COUNT_BASED, 3, 3, 1));

    public FailureIntoACleanWindow() {
      for (int i = 0; i < 3; i++) {
        watched.call(false);
      }
    }

    @Actor
    public void succeed() {
      watched.call(false);
    }

    @Actor
    public void failAndRecover() {
      watched.call(true);
      for (int i = 0; i < 3; i++) {
        watched.call(false);
      }
    }

    @Arbiter
    public void after(I_Result r) {
      r.r1 = (int) watched.breaker.snapshot().failedCalls;
    }
  }

  /** No outcome is lost, or goes unjudged, while the time window moves. */
  @JCStressTest
  @Outcome(id = "OPEN, 3", expect = ACCEPTABLE, desc = "2 of 3 failed")
  @State
  public static class TurnOfASecond {
    private final WatchedBreaker watched =
        new WatchedBreaker(WatchedBreaker.settings(BreakerSettings.WindowType.TIME_BASED, 5, 3, 1));

    public TurnOfASecond() {
      watched.call(true);
    }

    @Actor
    public void succeed() {
      watched.call(false);
    }

    @Actor
    public void failASecondLater() {
      watched.advance(WatchedBreaker.SECOND);
      watched.call(true);
    }

    @Arbiter
    public void after(LI_Result r) {
      r.r1 = watched.history();
      r.r2 = (int) watched.breaker.snapshot().bufferedCalls;
    }
  }

  /** A reload that lowers the minimum does not let the successes around it go unjudged. */
  @JCStressTest
  @Outcome(id = "OPEN", expect = ACCEPTABLE, desc = "judged")
  @State
  public static class ReloadAndSuccess {
    private final WatchedBreaker watched =
        new WatchedBreaker(
            WatchedBreaker.settings(BreakerSettings.WindowType.COUNT_BASED, 9, 9, 1));

    public ReloadAndSuccess() {
      watched.call(true);
      watched.call(true);
    }

    @Actor
    public void succeed() {
      watched.call(false);
    }

    @Actor
    public void reloadAndSucceed() {
      watched.breaker.configure(
          WatchedBreaker.settings(BreakerSettings.WindowType.COUNT_BASED, 8, 2, 1));
      watched.call(false);
    }

    @Arbiter
    public void after(L_Result r) {
      r.r1 = watched.history();
    }
  }
}
