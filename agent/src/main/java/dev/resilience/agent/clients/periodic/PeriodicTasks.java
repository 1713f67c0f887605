package dev.resilience.agent.clients.periodic;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.LogSettings;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The schedulers that never run a periodic task again once it has thrown. After an exception of the
 * agent's, the task is to run at its next time, when the dependency may be well again.
 */
public final class PeriodicTasks implements Client {
  /** RxJava's other schedulers hand a periodic task to one of these. */
  private static final String[] RX_SCHEDULERS = {
    "io.reactivex.Scheduler$Worker",
    "io.reactivex.Scheduler",
    "io.reactivex.internal.schedulers.ExecutorScheduler",
    "io.reactivex.internal.schedulers.NewThreadWorker",
    "io.reactivex.internal.schedulers.SingleScheduler",
    "io.reactivex.rxjava3.core.Scheduler$Worker",
    "io.reactivex.rxjava3.core.Scheduler",
    "io.reactivex.rxjava3.internal.schedulers.ExecutorScheduler",
    "io.reactivex.rxjava3.internal.schedulers.NewThreadWorker",
    "io.reactivex.rxjava3.internal.schedulers.SingleScheduler"
  };

  /**
   * The task that the current thread runs. It is unknown if the run began before the agent was
   * attached. Such a task cannot be scheduled again, so its future has to be told of the failure.
   */
  private static final ThreadLocal<Object> RUNNING = new ThreadLocal<>();

  /** This takes the running task's place once its failure has been kept from its future. */
  private static final Object SPARED = new Object();

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.all.isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Arrays.asList(schedulers(), GuavaServices.pointcut());
  }

  private static Pointcut schedulers() {
    NamedMethods methods = new NamedMethods("periodic tasks");
    Adapter.Factory wrapping = site -> wrappingTask(site);
    for (String scheduler : RX_SCHEDULERS) {
      methods.add(scheduler, wrapping, "schedulePeriodically", "schedulePeriodicallyDirect");
    }
    return methods
        .add("java.util.concurrent.FutureTask", site -> failingFuture(site), "setException")
        .add("java.util.concurrent.FutureTask", site -> runningFuture(), "runAndReset")
        .add("java.util.TimerThread", site -> timerLoop(site), "mainLoop")
        .add(
            "java.util.concurrent.DelayScheduler$ScheduledForkJoinTask",
            site -> oneRun(site, task -> hasPeriod(task, "nextDelay")),
            "compute")
        .add(
            "io.netty.util.concurrent.PromiseTask",
            site -> oneRun(site, task -> hasPeriod(task, "periodNanos")),
            "runTask");
  }

  /** A scheduled executor's future catches what its task throws, and passes it to this method. */
  private static Adapter failingFuture(Site site) {
    return (future, arguments) -> {
      if (future instanceof RunnableScheduledFuture
          && future == RUNNING.get()
          && ((RunnableScheduledFuture<?>) future).isPeriodic()
          && arguments != null
          && survives(site, (Throwable) arguments[0])) {
        RUNNING.set(SPARED);
        return Skipped.returning(null);
      }
      return null;
    };
  }

  /** The executor schedules the next run only if this method returns true. */
  private static Adapter runningFuture() {
    return (future, arguments) -> {
      RUNNING.set(future);
      return new AfterRun(
          thrown -> {
            boolean wasSpared = RUNNING.get() == SPARED;
            RUNNING.remove();
            return wasSpared && future != null
                ? !((Future<?>) future).isDone()
                : ResilienceCall.KEEP;
          });
    };
  }

  /** An exception ends a timer's thread, and all its tasks. It has set their next times by then. */
  private static Adapter timerLoop(Site site) {
    return (thread, arguments) ->
        new AfterRun(thrown -> survives(site, thrown) ? ResilienceCall.AGAIN : ResilienceCall.KEEP);
  }

  /**
   * RxJava disposes of a task inside the method that runs it, so the task itself must not throw.
   */
  private static Adapter wrappingTask(Site site) {
    return (scheduler, arguments) -> {
      if (arguments == null || !(arguments[0] instanceof Runnable)) {
        return null;
      }
      Runnable task = (Runnable) arguments[0];
      Runnable surviving =
          () -> {
            try {
              task.run();
            } catch (Throwable thrown) {
              if (!survives(site, thrown)) {
                throw thrown;
              }
            }
          };
      ResilienceCall token = new AfterRun(thrown -> ResilienceCall.KEEP);
      token.replacements = new Object[] {surviving, arguments[1], arguments[2], arguments[3]};
      return token;
    };
  }

  /** Adapts a method that runs a task once. If the task is periodic, our exceptions end there. */
  static Adapter oneRun(Site site, Predicate<@Nullable Object> isPeriodic) {
    return (task, arguments) ->
        new AfterRun(
            thrown ->
                thrown != null && isPeriodic.test(task) && survives(site, thrown)
                    ? null
                    : ResilienceCall.KEEP);
  }

  /** Such a task has its period in a field, which is 0 if it runs only once. */
  private static boolean hasPeriod(@Nullable Object task, String field) {
    Object period = Fields.read(task, field);
    return period != null && !period.equals(0L);
  }

  /** Whether the exception is ours, or was caused by ours. The log then says what became of it. */
  private static boolean survives(Site site, @Nullable Throwable thrown) {
    for (Throwable cause :
        thrown == null ? Collections.<Throwable>emptyList() : Causes.of(thrown)) {
      if (cause instanceof Rejected || cause instanceof TimedOut || Injected.marks(cause)) {
        String text =
            "a periodic task did not catch a rejection, a timeout or a drill's fault in "
                + firstCaller(cause)
                + "; the agent keeps the task running";
        site.rulebook.environment.events.emitOnce(
            Event.of(LogSettings.Level.WARN, "periodic-task", text));
        return true;
      }
    }
    return false;
  }

  private static String firstCaller(Throwable ours) {
    for (StackTraceElement frame : ours.getStackTrace()) {
      String type = frame.getClassName();
      if (!ClassShape.hasJdkName(type) && !type.startsWith("dev.resilience.agent.")) {
        return type + "." + frame.getMethodName();
      }
    }
    return "an async call";
  }

  /** The token of a method whose outcome is decided from what it threw. */
  private static final class AfterRun extends ResilienceCall {
    private final Function<@Nullable Throwable, @Nullable Object> outcome;

    AfterRun(Function<@Nullable Throwable, @Nullable Object> outcome) {
      this.outcome = outcome;
    }

    @Override
    public @Nullable Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      return outcome.apply(thrown);
    }
  }
}
