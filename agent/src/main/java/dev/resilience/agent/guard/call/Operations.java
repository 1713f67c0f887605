package dev.resilience.agent.guard.call;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.rules.FallbackSettings;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives an operation's optional sides, with the default answers for those that it lacks. */
public final class Operations {
  private static final Plain PLAIN = new Plain();

  private Operations() {}

  private static final class Plain
      implements RemoteCall, ApplicationCode, AsyncOperation, FallbackAnswers {
    @Override
    public @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback) {
      return null;
    }
  }

  public static RemoteCall remote(Stoppable work) {
    return work instanceof RemoteCall ? (RemoteCall) work : PLAIN;
  }

  public static ApplicationCode code(Stoppable work) {
    return work instanceof ApplicationCode ? (ApplicationCode) work : PLAIN;
  }

  public static AsyncOperation async(Operation operation) {
    return operation instanceof AsyncOperation ? (AsyncOperation) operation : PLAIN;
  }

  public static FallbackAnswers answers(Operation operation) {
    return operation instanceof FallbackAnswers ? (FallbackAnswers) operation : PLAIN;
  }

  /** Whether an async call changes nothing, so that the timeout of an outer call may cancel it. */
  public static boolean onlyReads(Operation operation, @Nullable Object[] arguments) {
    return !operation.isApplicationCode && operation.repeatableAtOnce(arguments) == Repeatable.SAFE;
  }

  /** Whether an outcome that may be an artefact of being stopped gives way to a timeout. */
  public static boolean isCutShort(Stoppable work, Expiry expiry, @Nullable Throwable thrown) {
    if (expiry != Expiry.STOPPED || thrown instanceof Error) {
      return false;
    }
    Stoppable.WhenStopped kept = work.whenStopped();
    return kept == Stoppable.WhenStopped.TIME_OUT
        || (kept == Stoppable.WhenStopped.KEEP_RESULT && thrown != null);
  }

  /** The exception for work that was cut short. One that already tells of a timeout is kept. */
  public static Throwable timedOut(Stoppable work, String message, @Nullable Throwable thrown) {
    return thrown != null && Causes.include(thrown, TimedOut.class)
        ? thrown
        : work.timeout(message, thrown);
  }
}
