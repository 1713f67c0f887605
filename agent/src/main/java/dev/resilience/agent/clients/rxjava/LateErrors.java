package dev.resilience.agent.clients.rxjava;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.WeakIdentityMap;
import org.jspecify.annotations.Nullable;

/**
 * Drops the error of a source that the agent has stopped. RxJava 2 and 3 would give it to the
 * thread's handler of uncaught exceptions, which may end the process. Such an error does not say
 * where it comes from, so this class notes the emitters and scheduled tasks that a stop disposes
 * of, and drops only what is reported from inside one of them.
 */
public final class LateErrors {
  private static final String[] VERSIONS = {"io.reactivex.", "io.reactivex.rxjava3."};

  /** These are what {@code create} hands to the application. A Flowable's has other methods. */
  private static final String[] EMITTERS = {
    "single.SingleCreate$Emitter",
    "maybe.MaybeCreate$Emitter",
    "completable.CompletableCreate$Emitter",
    "observable.ObservableCreate$CreateEmitter"
  };

  /** Holds the attempts that the agent has stopped, with their emitters and tasks. */
  private static final WeakIdentityMap<Object, Boolean> STOPPED = new WeakIdentityMap<>();

  /** Is set while the current thread stops an attempt. */
  private static final ThreadLocal<@Nullable Boolean> STOPPING = new ThreadLocal<>();

  private static final ThreadLocal<@Nullable Running> RUNNING = new ThreadLocal<>();

  /** An emitter or a task whose code the current thread is in. */
  private static final class Running {
    final Object source;
    final @Nullable Running outer;

    Running(Object source, @Nullable Running outer) {
      this.source = source;
      this.outer = outer;
    }
  }

  private LateErrors() {}

  public static Pointcut pointcut() {
    Adapter.Factory disposal = site -> (source, arguments) -> noteDisposal(source);
    Adapter.Factory work = site -> (source, arguments) -> enterWork(source);
    Adapter.Factory serialized =
        site -> {
          PrivateField<Object> emitter = new PrivateField<>(site.type(), "emitter");
          return (wrapper, arguments) ->
              wrapper == null ? null : enterWork(emitter.require(wrapper));
        };
    Adapter.Factory report =
        site ->
            (none, arguments) ->
                arguments != null && isLate(arguments[0]) ? Skipped.returning(null) : null;
    NamedMethods methods = new NamedMethods("timeouts of RxJava");
    for (String version : VERSIONS) {
      String operators = version + "internal.operators.";
      String schedulers = version + "internal.schedulers.";
      String executorWorker = schedulers + "ExecutorScheduler$ExecutorWorker$";
      for (String emitter : EMITTERS) {
        methods.add(operators + emitter, disposal, "dispose");
        methods.add(operators + emitter, work, "onError");
      }
      methods
          .add(operators + "flowable.FlowableCreate$BaseEmitter", disposal, "cancel")
          .add(operators + "flowable.FlowableCreate$BaseEmitter", work, "onError")
          .add(operators + "flowable.FlowableCreate$SerializedEmitter", serialized, "onError")
          .add(operators + "observable.ObservableCreate$SerializedEmitter", serialized, "onError")
          .add(schedulers + "ScheduledRunnable", disposal, "dispose")
          .add(schedulers + "ScheduledRunnable", work, "run")
          .add(schedulers + "AbstractDirectTask", disposal, "dispose")
          .add(schedulers + "ScheduledDirectTask", work, "call")
          .add(executorWorker + "BooleanRunnable", disposal, "dispose")
          .add(executorWorker + "BooleanRunnable", work, "run")
          .add(executorWorker + "InterruptibleRunnable", disposal, "dispose")
          .add(executorWorker + "InterruptibleRunnable", work, "run")
          .add(version + "plugins.RxJavaPlugins", report, "onError");
    }
    return methods;
  }

  /** Runs the cancellation of an attempt, and notes all that it disposes of. */
  static void stop(Object attempt, Runnable cancellation) {
    STOPPED.putIfAbsent(attempt, true);
    Boolean before = STOPPING.get();
    STOPPING.set(true);
    try {
      cancellation.run();
    } finally {
      STOPPING.set(before);
    }
  }

  private static @Nullable ResilienceCall noteDisposal(@Nullable Object source) {
    if (source != null && STOPPING.get() != null) {
      STOPPED.putIfAbsent(source, true);
    }
    return null;
  }

  private static @Nullable ResilienceCall enterWork(@Nullable Object source) {
    if (source == null) {
      return null;
    }
    Running outer = RUNNING.get();
    RUNNING.set(new Running(source, outer));
    return new OnExit(null, (result, thrown) -> RUNNING.set(outer));
  }

  /**
   * RxJava's own exceptions report a mistake in the application, such as a missing error handler.
   */
  private static boolean isLate(@Nullable Object error) {
    if (!(error instanceof Exception) || error.getClass().getName().startsWith("io.reactivex.")) {
      return false;
    }
    for (Running running = RUNNING.get(); running != null; running = running.outer) {
      if (STOPPED.get(running.source) != null) {
        return true;
      }
    }
    SubscriptionContext context = SubscriptionContext.current();
    return context != null && STOPPED.get(context.firstSignal) != null;
  }
}
