package legacy.safety;

import com.google.common.util.concurrent.AbstractScheduledService;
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

  public static void schedule(String scheduler) throws ReflectiveOperationException {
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
      case "guava":
      case "guavaUnderRule":
        Service.start(scheduler, task);
        break;
      case "forkJoin": // It schedules from Java 25.
        ((ScheduledExecutorService) (Object) new ForkJoinPool())
            .scheduleAtFixedRate(task, 0, 50, TimeUnit.MILLISECONDS);
        break;
      case "rx2-io":
      case "rx3-io":
      case "rx3-single":
      case "rx3-computation":
        scheduleOnRx(scheduler, task);
        break;
      default:
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(task, 0, 50, TimeUnit.MILLISECONDS);
    }
  }

  /** The two versions have different packages, so this goes through reflection. */
  private static void scheduleOnRx(String name, Runnable task) throws ReflectiveOperationException {
    String root = name.startsWith("rx2") ? "io.reactivex" : "io.reactivex.rxjava3";
    Object scheduler =
        Class.forName(root + ".schedulers.Schedulers").getMethod(name.substring(4)).invoke(null);
    scheduler
        .getClass()
        .getMethod(
            "schedulePeriodicallyDirect", Runnable.class, long.class, long.class, TimeUnit.class)
        .invoke(scheduler, task, 0, 50, TimeUnit.MILLISECONDS);
  }

  private static class Service extends AbstractScheduledService {
    private final Runnable task;

    static void start(String which, Runnable task) {
      (which.equals("guava") ? new Service(task) : new NamedService()).startAsync();
    }

    Service(Runnable task) {
      this.task = task;
    }

    @Override
    protected void runOneIteration() {
      task.run();
    }

    @Override
    protected Scheduler scheduler() {
      return Scheduler.newFixedDelaySchedule(0, 50, TimeUnit.MILLISECONDS);
    }
  }

  /** A rule names this service's iteration itself, and stops each one. */
  private static final class NamedService extends Service {
    NamedService() {
      super(() -> {});
    }

    @Override
    protected void runOneIteration() {
      Tally.add("guavaUnderRule");
      try {
        Thread.sleep(Long.MAX_VALUE);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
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
