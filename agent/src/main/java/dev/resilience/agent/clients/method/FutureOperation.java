package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.results.futures.FutureOutcome;
import dev.resilience.agent.clients.results.futures.Futures;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One call of a method that declares a future other than a CompletionStage. */
final class FutureOperation extends MethodOperation {
  private final GuardedMethod guarded;
  private final FutureOutcome outcome;

  FutureOperation(MethodOperation method, GuardedMethod guarded) {
    super(method);
    this.guarded = guarded;
    outcome = new FutureOutcome(guarded.site.rulebook.environment);
  }

  @Override
  CompletionStage<?> follow(Object returned) {
    if (guarded.declaresPlainFuture) {
      guarded.future = Futures.nearest(returned.getClass());
    }
    return outcome.follow(returned);
  }

  @Override
  public Object promise(CompletableFuture<@Nullable Object> whole) {
    return outcome.promise(Objects.requireNonNull(guarded.future), whole);
  }

  /**
   * A future with listeners wakes its caller before them, who would find the permit still taken.
   */
  @Override
  boolean isWorthHandingOver(Object returned) {
    return outcome.isPolled() || super.isWorthHandingOver(returned);
  }
}
