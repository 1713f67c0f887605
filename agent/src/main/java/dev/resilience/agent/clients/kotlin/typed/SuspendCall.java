package dev.resilience.agent.clients.kotlin.typed;

import dev.resilience.agent.clients.kotlin.SuspendingCode;
import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.clients.results.SharedFutures;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import kotlin.Unit;
import org.jspecify.annotations.Nullable;

/** One call of a suspend function. An attempt runs the function from its start. */
final class SuspendCall extends MethodOperation implements StartsAttempts {
  /** How long a stopped attempt may run its finally blocks before the call goes on without it. */
  private static final long CLEAN_UP_MILLIS = 100;

  private final @Nullable Object receiver;
  private final @Nullable Object[] arguments;
  private final Caller caller;

  /** The agent cannot see what a resumption does inside a transaction that the caller has open. */
  private final boolean callerHoldsSomething = CallStack.current().holdsAnything();

  /** The caller's thread, until the first attempt has begun. */
  private volatile @Nullable Thread entering = Thread.currentThread();

  /** Null where no rule enforces. */
  private volatile @Nullable Rule rule;

  SuspendCall(
      MethodOperation method,
      @Nullable Object receiver,
      @Nullable Object[] arguments,
      Caller caller) {
    super(method);
    this.receiver = receiver;
    this.arguments = arguments;
    this.caller = caller;
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> outcome) {
    caller.outcome = outcome;
  }

  @Override
  public @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    rule = call.rule();
    return null;
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) {
    boolean isInPlace = entering == Thread.currentThread();
    entering = null;
    return launch(
        continuation -> {
          @Nullable Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
          all[arguments.length] = continuation;
          return woven.invoke(receiver, all);
        },
        isInPlace);
  }

  private SuspendAttempt launch(SuspendingCode code, boolean isInPlace) {
    Rule enforced = rule;
    boolean mayBeStopped = enforced != null && (enforced.timeout != null || enforced.hedge != null);
    SuspendAttempt attempt = new SuspendAttempt(caller, mayBeStopped, this::drop);
    attempt.start(code, isInPlace);
    return attempt;
  }

  private void drop(Object result) {
    if (!isShared(receiver, result, null)) {
      discard(result);
    }
  }

  @Override
  public boolean timeoutCancels(Rule any) {
    return caller.jobs.canStop();
  }

  @Override
  public void cancel(Object running, boolean mayInterrupt) {
    SuspendAttempt attempt = (SuspendAttempt) running;
    Rule enforced = rule;
    if (enforced == null || enforced.cancelRunningFuture || caller.isCancelled()) {
      attempt.cancel(true);
      return;
    }
    SharedFutures.spareDuring(() -> attempt.cancel(true));
    if (enforced.hedge == null) {
      attempt.awaitEnd(CLEAN_UP_MILLIS);
    }
  }

  @Override
  public boolean runsSideBySide() {
    return true;
  }

  /** The caller's dispatcher decides where the function runs. */
  @Override
  public boolean mayChangeThread() {
    return false;
  }

  @Override
  protected boolean isCancellation(Throwable thrown) {
    return caller.isCancelled() || super.isCancellation(thrown);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return callerHoldsSomething || caller.isCancelled() ? Repeatable.NEVER : super.repeatable(call);
  }

  @Override
  public Repeatable repeatableAtOnce(@Nullable Object[] given) {
    return callerHoldsSomething ? Repeatable.NEVER : super.repeatableAtOnce(given);
  }

  @Override
  public @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback)
      throws Throwable {
    rule = call.rule();
    CompletableFuture<?> started =
        callerHoldsSomething || caller.isCancelled() ? null : super.fallBack(call, fallback);
    if (started == null) {
      return null;
    }
    Object answer = started.join();
    if (answer instanceof SuspendingCode) {
      return launch((SuspendingCode) answer, false);
    }
    if (caller.valueClass != null) {
      answer = caller.valueClass.boxed(answer);
    }
    return CompletableFuture.completedFuture(givesNothing() ? Unit.INSTANCE : answer);
  }
}
