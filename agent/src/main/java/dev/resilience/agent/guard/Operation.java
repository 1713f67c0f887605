package dev.resilience.agent.guard;

import dev.resilience.rules.FailureSettings;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * All that a guard needs to know about one kind of call. Each client implements it.
 *
 * <p>The methods down to {@link #ownResends} only answer questions, and shadow rules ask them too.
 * The rest act, and are called for the rule that enforces alone.
 */
public abstract class Operation extends Stoppable {
  /** How a call is let in. */
  public enum Admission {
    ORDINARY,
    /** Opens a connection: has permits of its own, so that it cannot starve those in use. */
    CONNECT,
    /** Waits for a pooled connection: has those same permits, and success proves nothing. */
    BORROW,
    /** Continues work that must not be left half done, so it is never rejected. */
    UNDER_WAY,
    /** May stay silent for as long as it likes, so it is never slow or late. It cannot wait. */
    STREAM,
    /** Holds a lock, so it has no bulkhead and never waits. */
    INSIDE_LOCK
  }

  public final Reentry reentry;

  protected Operation(Reentry reentry) {
    this.reentry = reentry;
  }

  public Admission admission() {
    return Admission.ORDINARY;
  }

  @Override
  public final boolean beganAt(StackTraceElement frame) {
    return frame.getMethodName().equals(reentry.name())
        && frame.getClassName().equals(reentry.className());
  }

  /**
   * When the request's body last made progress, as a time of {@link Environment#now}. The call's
   * own timeout and slow threshold count from there. Any thread may ask.
   */
  public long movedAt() {
    return Long.MIN_VALUE;
  }

  /** Whether the attempt may run on a thread-pool bulkhead. If not, its permits still count. */
  public boolean mayChangeThread() {
    return false;
  }

  /** Whether it can be stopped better than by the call that it is inside, even with no rule. */
  public boolean knowsHowToStop() {
    return true;
  }

  /** Whether a primitive result has to be boxed for this rule. */
  public boolean needsResult(Rule rule) {
    return true;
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
        || isCancellation(thrown)
        || Causes.includeAny(thrown, failures.ignoreExceptions)) {
      return Verdict.IGNORED;
    }
    boolean failed =
        failures.recordExceptions.isEmpty()
            ? isFailure(rule, thrown)
            : Causes.includeAny(thrown, failures.recordExceptions);
    return failed ? Verdict.FAILURE : Verdict.HEALTHY;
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
    return thrown == null ? "a failed result" : thrown.getClass().getName();
  }

  /** Whether another attempt could do better than this one. */
  public boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    return verdict == Verdict.FAILURE
        && (thrown == null
            || retry.retryExceptions.isEmpty()
            || Causes.includeAny(thrown, retry.retryExceptions));
  }

  /** Whether running the call again, after its last outcome, cannot repeat an effect. */
  public abstract boolean mayRepeat(Call call, boolean declaredIdempotent);

  /** Whether running the call twice at once has the effect, and the result, of running it once. */
  public boolean mayHedge(@Nullable Object[] arguments, boolean declaredIdempotent) {
    return false;
  }

  /** For an async call: whether this object copes with attempts that overlap. */
  public boolean runsSideBySide() {
    return false;
  }

  /** For HTTP: the scheme and the target, as in {@code https://shop.internal:443}. */
  public @Nullable String origin() {
    return null;
  }

  /** How long the target asked to be left alone, or -1. */
  public long retryAfterNanos(@Nullable Object result, @Nullable Throwable thrown) {
    return -1;
  }

  /** How many times the client itself sent the request again during the last attempt. */
  public int ownResends() {
    return 0;
  }

  /**
   * Whether this is a part of a call, such as connecting, that the application continues with
   * another method. Its success proves nothing yet, so it ends in {@link #suspend}.
   */
  public boolean isOpening() {
    return false;
  }

  /** Keeps a call that has been opened, for the operation that continues it. */
  public void suspend(Opening opening) {
    opening.release();
  }

  /** What an earlier part of this call left. It is given once. */
  public @Nullable Opening takeOpening() {
    return null;
  }

  /** Whether the fallbacks have to wait for a later part of the call, such as its body. */
  public boolean postponesFallbacks() {
    return false;
  }

  /** Whether callers are prepared for this checked exception. */
  public abstract boolean mayThrow(Class<? extends Throwable> checked);

  /** The exception that callers expect for a rejection. It is {@link Rejected}. */
  public abstract Throwable rejection(String message);

  /** A rejection or a timeout of ours, as the exception class that the rule asks for, if any. */
  public Throwable asRuleThrows(Rule rule, Throwable ours) {
    return ours;
  }

  /** Is told that an attempt has changed data in a transaction that its caller was to end. */
  public void wroteInCallersTransaction() {}

  /**
   * Asked before admission, where the rule has fallbacks. A reason sends the call to them at once,
   * as a rejection; null lets it go on.
   */
  public @Nullable String holdBack(Call call) {
    return null;
  }

  /** Whether {@link #holdBack} may wait for a disk, which an async call's caller should not. */
  public boolean holdBackReadsDisk(Rule rule) {
    return false;
  }

  /**
   * Readies an attempt, after the last one's result is discarded. Returns new arguments or null.
   */
  public @Nullable Object @Nullable [] beforeAttempt(Call call) {
    return null;
  }

  /** The call waits to retry, and keeps this result in case the next attempt is not admitted. */
  public void keepDuringWait(Object result) {}

  /** The result that stands in for the target's answer with {@code inject: {status: ...}}. */
  public Object injectedStatus(Call call, int status) throws Throwable {
    throw new UnsupportedOperationException("only HTTP calls have a status");
  }

  /**
   * Starts one fallback; null if it does not apply. Under a blocking call it may block. Throwing,
   * or a future that fails, passes on to the next.
   */
  public @Nullable CompletableFuture<?> fallBack(Call call, FallbackSettings fallback)
      throws Throwable {
    return null;
  }

  /** The last step before the caller gets the outcome. A future replaces it; null keeps it. */
  public @Nullable CompletableFuture<?> deliver(Call call) {
    return null;
  }

  /** For an async call: the eventual outcome of what the body returned. */
  public CompletionStage<?> eventual(Object returned) {
    return (CompletionStage<?>) returned;
  }

  /** For an async call: stops the attempt that the body began. */
  public void cancel(Object returned, boolean mayInterrupt) {
    if (returned instanceof Future) {
      ((Future<?>) returned).cancel(mayInterrupt);
    }
  }

  /** For an async call: whether a timeout or a lost race cancels what the body returned. */
  public boolean timeoutCancels(Rule rule) {
    return true;
  }

  /** For an async call: what the method returns, given the future of the whole call. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public Object promise(CompletableFuture<@Nullable Object> outcome) {
    return outcome;
  }

  /** For an async call: whether cancelling a dependent of its future cancels the call. */
  public boolean dependentsCancel() {
    return false;
  }
}
