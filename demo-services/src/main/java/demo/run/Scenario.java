package demo.run;

import demo.run.Sample.Phase;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;

/** Under steady load D is healthy, then slow, then dead, then well again. */
public final class Scenario {
  public static final int REQUESTS_PER_SECOND = 40;

  /** How many milliseconds each phase lasts. */
  public record Timing(int healthy, int slow, int dead, int wellAgain) {
    public static final Timing DEMO = new Timing(2000, 8000, 3000, 6000);
  }

  /**
   * What A's users saw, in the order of sending, and the load on D: requests by phase, and work.
   */
  public record Result(Tally requests, Map<Phase, Integer> requestsAtD, int slowQueriesAtD) {}

  /** Follows a run as it happens. */
  public interface Progress {
    /** A line that a service printed. Called from several threads. */
    void logged(String service, String line);

    /** Called once a second, with all requests that have ended so far. */
    void second(Phase phase, Tally ended);
  }

  private final Map<Phase, Integer> requestsAtD = new EnumMap<>(Phase.class);
  private final Chain chain;
  private final Load load;
  private final Progress progress;

  private Scenario(Chain chain, Load load, Progress progress) {
    this.chain = chain;
    this.load = load;
    this.progress = progress;
  }

  public static Result run(Launcher launcher, Timing timing, Progress progress)
      throws IOException, InterruptedException {
    try (Chain chain = new Chain(launcher, progress::logged);
        Load load = new Load(chain.storefront())) {
      return new Scenario(chain, load, progress).play(timing);
    }
  }

  private Result play(Timing timing) throws IOException, InterruptedException {
    load.warmUp();
    load.start(REQUESTS_PER_SECOND);
    hold(Phase.HEALTHY, timing.healthy());
    chain.slowD();
    hold(Phase.SLOW, timing.slow());
    chain.killD();
    hold(Phase.DEAD, timing.dead());
    chain.restartD();
    hold(Phase.WELL_AGAIN, timing.wellAgain());
    return new Result(load.finish(), requestsAtD, chain.slowQueries());
  }

  private void hold(Phase phase, int millis) throws InterruptedException {
    load.enter(phase);
    int before = chain.requestsAtD();
    for (int second = 0; second < millis / 1000; second++) {
      Thread.sleep(1000);
      progress.second(phase, load.ended());
    }
    Thread.sleep(millis % 1000);
    requestsAtD.put(phase, chain.requestsAtD() - before);
  }
}
