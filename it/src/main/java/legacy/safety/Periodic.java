package legacy.safety;

import io.netty.util.concurrent.DefaultEventExecutor;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Periodic tasks that catch nothing. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Periodic {
  private Periodic() {}

  public static void schedule(String scheduler) {
    Runnable task =
        () -> {
          Tally.add(scheduler);
          if (scheduler.equals("drilled")) {
            drilled();
          }
          poll();
        };
    switch (scheduler) {
      case "timer":
        new Timer(true)
            .schedule(
                new TimerTask() {
                  @Override
                  public void run() {
                    task.run();
                  }
                },
                0,
                50);
        break;
      case "netty":
        new DefaultEventExecutor().scheduleAtFixedRate(task, 0, 50, TimeUnit.MILLISECONDS);
        break;
      case "forkJoin": // It schedules from Java 25.
        ((ScheduledExecutorService) (Object) new ForkJoinPool())
            .scheduleAtFixedRate(task, 0, 50, TimeUnit.MILLISECONDS);
        break;
      default:
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(task, 0, 50, TimeUnit.MILLISECONDS);
    }
  }

  /**
   * Waits for the end of a periodic task that fails by itself, or of a single one that is rejected.
   */
  public static void awaitEnd(boolean periodic) throws Exception {
    ScheduledExecutorService executor = Executors.newScheduledThreadPool(1);
    Runnable failing =
        () -> {
          throw new IllegalStateException("its own");
        };
    (periodic
            ? executor.scheduleAtFixedRate(failing, 0, 1, TimeUnit.MILLISECONDS)
            : executor.schedule(Periodic::poll, 0, TimeUnit.MILLISECONDS))
        .get();
  }

  static void drilled() {
    Tally.add("polled");
  }

  static void poll() {
    Tally.add("polled");
  }
}
