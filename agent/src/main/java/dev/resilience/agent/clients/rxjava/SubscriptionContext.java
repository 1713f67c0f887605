package dev.resilience.agent.clients.rxjava;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The subscription for which a thread is working. RxJava has no context of its own, so the
 * subscribing thread keeps this one, and hands it on with each task that it gives to a scheduler.
 * It lasts until the first signal, after which the subscriber's code runs.
 */
public final class SubscriptionContext {
  private static final ThreadLocal<@Nullable SubscriptionContext> CURRENT = new ThreadLocal<>();

  final CompletableFuture<?> firstSignal;

  /** Null for a subscription that gives something back, whose calls are never rejected. */
  private final @Nullable EnclosingAttempt attempt;

  SubscriptionContext(CompletableFuture<?> firstSignal, @Nullable EnclosingAttempt attempt) {
    this.firstSignal = firstSignal;
    this.attempt = attempt;
  }

  /** Selects the hooks through which each version's schedulers pass their tasks. */
  public static Pointcut pointcut() {
    Adapter.Factory tasks = site -> (none, arguments) -> handOn(task -> (Runnable) task, r -> r);
    String actions = "dev.resilience.agent.clients.rxjava.v1.Adapters";
    return new NamedMethods("schedulers of RxJava")
        .add("io.reactivex.plugins.RxJavaPlugins", tasks, "onSchedule")
        .add("io.reactivex.rxjava3.plugins.RxJavaPlugins", tasks, "onSchedule")
        .add(
            "rx.plugins.RxJavaHooks",
            new TypedAdapters("RxJava 1", "rx.Observable", actions),
            "onScheduledAction");
  }

  /** Returns the token of a scheduler's hook. The functions convert a version's type of task. */
  public static @Nullable ResilienceCall handOn(
      Function<Object, Runnable> toRunnable, Function<Runnable, Object> toTask) {
    SubscriptionContext context = CURRENT.get();
    return context == null || context.firstSignal.isDone()
        ? null
        : new Returning(task -> toTask.apply(context.around(toRunnable.apply(task))));
  }

  /** Only the first run of a periodic task gets the context, since others may share the task. */
  private Runnable around(Runnable task) {
    AtomicReference<@Nullable SubscriptionContext> first = new AtomicReference<>(this);
    return () -> run(first.getAndSet(null), task);
  }

  static @Nullable SubscriptionContext current() {
    return CURRENT.get();
  }

  /** The attempt that a subscription is inside if it begins on this thread now. */
  static @Nullable EnclosingAttempt enclosingAttempt() {
    SubscriptionContext context = CURRENT.get();
    return context == null || context.firstSignal.isDone() ? null : context.attempt;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  static void run(@Nullable SubscriptionContext context, Runnable work) {
    SubscriptionContext before = CURRENT.get();
    ResilienceCall exemption = null;
    if (context != null && context.attempt == null) {
      ResilienceCall begun = CallStack.current().beginExemption();
      context.firstSignal.whenComplete((signal, none) -> begun.left = true);
      exemption = begun;
    }
    CURRENT.set(context);
    try {
      work.run();
    } finally {
      CURRENT.set(before);
      if (exemption != null) {
        exemption.left = true;
      }
    }
  }
}
