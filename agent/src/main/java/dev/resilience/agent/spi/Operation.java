package dev.resilience.agent.spi;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.rules.FailureSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call as a guard sees it. A client answers these questions about it, and those of {@link
 * Stoppable}. Shadow rules ask the questions too, so an answer must change nothing. Only the last
 * three methods act, and they are called for the rule that enforces alone.
 */
public abstract class Operation extends Stoppable {
  /** The method in which the call began. */
  public final WovenMethod woven;

  /**
   * Every call is tested for these two interfaces, and a field is quicker than {@code instanceof}.
   */
  public final boolean isMultiPart = this instanceof MultiPart;

  public final boolean isApplicationCode = this instanceof ApplicationCode;

  /**
   * Whether, unless the rule has fallbacks or failed results, every result is healthy, and {@link
   * #beforeAttempt} and {@link #deliver} do nothing. A healthy call then asks none of the three.
   */
  public final boolean isPassive;

  protected Operation(WovenMethod woven) {
    this(woven, false);
  }

  protected Operation(WovenMethod woven, boolean isPassive) {
    this.woven = woven;
    this.isPassive = isPassive;
  }

  /** What the caller holds. */
  public Admission admission() {
    return Admission.ORDINARY;
  }

  /** Whether an attempt may run on a thread-pool bulkhead. If not, its permits still count. */
  public boolean mayChangeThread() {
    return false;
  }

  /** The verdict on an outcome. Overriders deal with results, and leave exceptions to this. */
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    if (thrown == null) {
      return Verdict.HEALTHY;
    }
    FailureSettings failures = rule.failures;
    if (Causes.include(thrown, TimedOut.class)) {
      return Verdict.FAILURE;
    }
    if (thrown instanceof VirtualMachineError
        || thrown instanceof ThreadDeath
        || (isCancellation(thrown) && !isSingledOut(thrown, failures.recordExceptions))
        || Causes.includeAny(thrown, failures.ignoreExceptions)) {
      return Verdict.IGNORED;
    }
    boolean failed =
        failures.recordExceptions.isEmpty()
            ? isFailure(rule, thrown)
            : Causes.includeAny(thrown, failures.recordExceptions);
    return failed ? Verdict.FAILURE : Verdict.HEALTHY;
  }

  /** A list that names {@code Exception} or the like was not written with cancels in mind. */
  private static boolean isSingledOut(Throwable thrown, List<String> classNames) {
    List<String> specific = new ArrayList<>(classNames);
    specific.removeIf(name -> name.matches("(java\\.\\w+\\.)?(Throwable|(Runtime|IO)?Exception)"));
    return Causes.includeAny(thrown, specific);
  }

  /**
   * Whether an ignored exception is the caller's cancel or interrupt, which the guard counts as a
   * failure if the target seems to hang. The rule's {@code ignoreExceptions} prevents that.
   */
  public final boolean wasCancelled(Rule rule, Throwable thrown) {
    return isCancellation(thrown) && !Causes.includeAny(thrown, rule.failures.ignoreExceptions);
  }

  /**
   * Whether an ignored outcome is the client's own answer, as from its cache. It does not show that
   * the target still answers.
   */
  public boolean wasAnsweredByClient(@Nullable Object result, @Nullable Throwable thrown) {
    return false;
  }

  /** Whether an exception is a failure when the rule does not say. */
  protected abstract boolean isFailure(Rule rule, Throwable thrown);

  /** Whether the caller itself interrupted or cancelled the call. */
  protected boolean isCancellation(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof InterruptedException
          || cause instanceof CancellationException
          || cause instanceof ClosedByInterruptException) {
        return true;
      }
    }
    return Thread.currentThread().isInterrupted() && Causes.include(thrown, IOException.class);
  }

  /** Names a failure for the log. Never a message, which may quote the call. */
  public String describe(@Nullable Object result, @Nullable Throwable thrown) {
    if (thrown == null) {
      return "a failed result";
    }
    return thrown instanceof TimedOut ? "timeout" : thrown.getClass().getName();
  }

  /**
   * Whether a failure may be the fault of this one request, since the target did answer it, as with
   * a 500. A refusal, a timeout or a 503 is not.
   */
  public boolean mayBeFaultOfRequest(@Nullable Object result, @Nullable Throwable thrown) {
    return false;
  }

  /**
   * Whether another attempt could do better. A listed exception is, even with a healthy verdict.
   */
  public boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    return (thrown == null || retry.retryExceptions.isEmpty())
        ? verdict == Verdict.FAILURE
        : Causes.includeAny(thrown, retry.retryExceptions);
  }

  /** Whether the call may run again after its last outcome. */
  public abstract Repeatable repeatable(CallView call);

  /** Whether running the call twice at once has the effect, and the result, of running it once. */
  public Repeatable repeatableAtOnce(@Nullable Object[] arguments) {
    return Repeatable.NEVER;
  }

  /** The exception that callers expect for a rejection. It is {@link Rejected}. */
  public abstract Throwable rejection(String message);

  /** Whether callers are prepared for this checked exception. */
  public abstract boolean mayThrow(Class<? extends Throwable> checked);

  /** Makes the exception that {@code inject} names, such that {@link #judge} sees a failure. */
  public Throwable injectedException(Class<? extends Throwable> type, String message)
      throws ReflectiveOperationException {
    try {
      return type.getConstructor(String.class).newInstance(message);
    } catch (NoSuchMethodException takesNoMessage) {
      return type.getConstructor().newInstance();
    }
  }

  /**
   * Readies an attempt, after the last one's result is discarded. Returns new arguments or null.
   */
  public @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    return null;
  }

  /** The call waits to retry, and keeps this result in case the next attempt is not admitted. */
  public void keepDuringWait(Object result) {}

  /** The last step before the caller gets the outcome. A future replaces it; null keeps it. */
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    return null;
  }
}
