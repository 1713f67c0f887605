package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.results.futures.FutureOutcome;
import dev.resilience.agent.clients.results.futures.FutureType;
import dev.resilience.agent.clients.results.futures.Futures;
import dev.resilience.agent.clients.results.futures.UnreadFuture;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import dev.resilience.rules.Rule;
import java.util.Collections;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One call of a method that declares a future other than a CompletionStage. */
final class FutureOperation extends MethodOperation {
  private final FutureOutcome outcome;

  /** The type of the caller's future. Other calls may meanwhile return other types. */
  private volatile FutureType type;

  /** The guard of the rule that enforces, once it has let an attempt in. */
  private volatile @Nullable GuardView guard;

  FutureOperation(MethodOperation method) {
    super(method);
    type = Objects.requireNonNull(guarded.future);
    outcome = new FutureOutcome(guarded.environment, this::beginTimedWait);
  }

  @Override
  public @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    guard = call.guard();
    return null;
  }

  @Override
  CompletionStage<?> follow(Object returned) {
    if (guarded.declaresPlainFuture) {
      type = Futures.nearest(returned.getClass());
      guarded.future = type;
    }
    return outcome.follow(returned);
  }

  @Override
  public Object promise(CompletableFuture<@Nullable Object> whole) {
    return outcome.promise(type, whole);
  }

  /**
   * A future with listeners is not handed over: it wakes its caller before it calls them, so the
   * caller would find the permit still taken.
   */
  @Override
  boolean isWorthHandingOver(Object returned) {
    outcome.check();
    return outcome.isPolled() || super.isWorthHandingOver(returned);
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (call.result() instanceof UnreadFuture) {
      keepNoAnswer(call, "whose future ended while no caller was waiting for it");
      return null;
    }
    return super.deliver(call);
  }

  private @Nullable ResilienceCall beginTimedWait() {
    GuardView timing = guard;
    if (timing == null) {
      return null;
    }
    Route route = new Route(timing, Collections.emptyList());
    return Calls.get().blocking(route, new Wait(this, timing.rule()), null, null);
  }

  /** A caller's wait in the future's own get. The attempt is counted, so this is only timed. */
  private static final class Wait extends MethodOperation {
    private final Rule rule;

    Wait(MethodOperation method, Rule rule) {
      super(method);
      this.rule = rule;
    }

    @Override
    public Admission admission() {
      return Admission.EXEMPT;
    }

    @Override
    public StoppedBy stoppedBy() {
      return rule.interruptOnTimeout ? StoppedBy.SOCKET_OR_INTERRUPT : StoppedBy.SOCKET;
    }

    /** A result that comes late goes to the attempt, which releases it. */
    @Override
    public WhenStopped whenStopped() {
      return WhenStopped.KEEP_RESULT;
    }
  }
}
