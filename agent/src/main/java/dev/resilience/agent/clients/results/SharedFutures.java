package dev.resilience.agent.clients.results;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.lang.invoke.MethodHandle;

/**
 * Keeps a timeout from cancelling a future that other callers may share. Reactor and RxJava 1
 * cancel the future behind a cancelled subscription, and Kotlin the one that a cancelled coroutine
 * awaits.
 */
public final class SharedFutures {
  private static final String MONO = "reactor.core.publisher.MonoCompletionStage";

  /** Is set while the current thread cancels a subscription on the agent's own account. */
  private static final ThreadLocal<Boolean> SPARED = new ThreadLocal<>();

  private SharedFutures() {}

  public static Pointcut pointcut() {
    Adapter.Factory skipped =
        site -> (receiver, arguments) -> SPARED.get() == null ? null : Skipped.returning(null);
    return new NamedMethods("timeouts of publishers")
        .add(MONO + "$MonoCompletionStageSubscription", SharedFutures::withOwnFlag, "cancel")
        .add(MONO + "$1", SharedFutures::withoutFlag, "cancel")
        .add("rx.subscriptions.Subscriptions$FutureSubscription", skipped, "unsubscribe")
        .add(
            "rx.internal.operators.OnSubscribeToObservableFuture$ToObservableFuture$1",
            skipped,
            "call")
        .add("kotlinx.coroutines.future.FutureKt$await$2$1", skipped, "invoke")
        .add("kotlinx.coroutines.guava.ListenableFutureKt$await$2$1", skipped, "invoke");
  }

  /**
   * Runs the cancellation of a subscription or a coroutine, and leaves the futures that it reaches
   * alone.
   */
  public static void spareDuring(Runnable cancellation) {
    Boolean before = SPARED.get();
    SPARED.set(true);
    try {
      cancellation.run();
    } finally {
      SPARED.set(before);
    }
  }

  private static Adapter withOwnFlag(Site site) throws ReflectiveOperationException {
    PrivateField<Boolean> suppress = new PrivateField<>(site.type(), "suppressCancellation");
    return (subscription, arguments) -> {
      if (subscription != null && SPARED.get() != null) {
        suppress.set(subscription, true);
      }
      return null;
    };
  }

  /**
   * In older versions, the subscription adds only the future's cancel to that of its superclass.
   */
  private static Adapter withoutFlag(Site site) throws ReflectiveOperationException {
    Class<?> type = site.type();
    MethodHandle inherited =
        Access.lookup().findSpecial(type.getSuperclass(), "cancel", site.methodType(), type);
    return (subscription, arguments) -> {
      if (SPARED.get() == null) {
        return null;
      }
      inherited.invoke(subscription);
      return Skipped.returning(null);
    };
  }
}
