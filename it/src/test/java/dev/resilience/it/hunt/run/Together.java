package dev.resilience.it.hunt.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import legacy.hunt.run.Threads;

/** Takes many runs through one phase, side by side. */
final class Together {
  interface Phase {
    void apply(Run run) throws Exception;
  }

  private Together() {}

  /** Starts the runs evenly over this time, with at most so many under way, and waits for all. */
  static void run(List<Run> runs, int atOnce, Duration spread, Phase phase) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(atOnce);
    try {
      List<Future<Run>> started = new ArrayList<>();
      for (Run run : runs) {
        started.add(
            threads.submit(
                () -> {
                  phase.apply(run);
                  return run;
                }));
        Thread.sleep(spread.toMillis() / runs.size());
      }
      for (Future<Run> each : started) {
        Threads.await(each);
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
