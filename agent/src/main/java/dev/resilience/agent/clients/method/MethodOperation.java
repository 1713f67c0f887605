package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.kotlin.ValueClass;
import dev.resilience.agent.clients.method.objects.DroppedResults;
import dev.resilience.agent.clients.method.objects.HeldLocks;
import dev.resilience.agent.clients.method.objects.OneShot;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.clients.results.futures.Futures;
import dev.resilience.agent.clients.results.futures.UnreadFuture;
import dev.resilience.agent.protocols.http.Statuses;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A call of an application's method. One serves every call, unless the rule has {@code lastGood} or
 * a thread pool.
 */
public class MethodOperation extends Operation
    implements ApplicationCode, AsyncOperation, FallbackAnswers {

  protected final MatchedRules matched;
  final GuardedMethod guarded;

  /** What {@code lastGood} knows the call by; null if nothing. */
  private final @Nullable Object key;

  /** Whether the caller has a lock that the method may take too. */
  private final boolean callerHasLock;

  MethodOperation(MatchedRules matched, @Nullable Object key, boolean callerHasLock) {
    this(
        matched,
        key,
        callerHasLock,
        !matched.guarded.hidesResultType && !matched.guarded.mayGiveResponse);
  }

  private MethodOperation(
      MatchedRules matched, @Nullable Object key, boolean callerHasLock, boolean isPassive) {
    super(matched.guarded.site, isPassive);
    this.matched = matched;
    this.guarded = matched.guarded;
    this.key = key;
    this.callerHasLock = callerHasLock;
  }

  /** Copies an operation, for a subclass that serves one call. */
  protected MethodOperation(MethodOperation same) {
    this(same.matched, same.key, same.callerHasLock, false);
  }

  @Override
  public Admission admission() {
    return guarded.runsInsideLock ? Admission.INSIDE_LOCK : Admission.ORDINARY;
  }

  @Override
  public boolean mayChangeThread() {
    return !guarded.runsInsideLock
        && !matched.isProxied
        && !callerHasLock
        && !guarded.needsCallersThread;
  }

  @Override
  public boolean waitsForCaller(CallView call, Thread pooled) {
    if (!HeldLocks.areAwaitedBy(pooled)) {
      return false;
    }
    guarded.needsCallersThread = true;
    call.warnOnce(
        woven
            + " waited on its pool for a lock that its caller has, so from now on it runs on its callers' threads");
    return true;
  }

  @Override
  public CompletionStage<?> eventual(Object returned) {
    if (matched.hasPool && mayChangeThread()) {
      guarded.warnOfReplacing(returned);
    }
    return follow(returned);
  }

  CompletionStage<?> follow(Object returned) {
    return Futures.eventual(returned, guarded.environment);
  }

  @Override
  public boolean handsOver(CallView call, Object returned) {
    if (ResultTypes.needsFutureOfOurs(call.rule())) {
      guarded.warnOfReplacing(returned);
      return false;
    }
    return isWorthHandingOver(returned);
  }

  boolean isWorthHandingOver(Object returned) {
    return guarded.returnsFuture && Futures.isSpecial(returned);
  }

  /** Whether the method has no value to give, at once or later. */
  protected final boolean givesNothing() {
    return guarded.fallbacks.answerType() == void.class;
  }

  @Override
  public boolean timeoutCancels(Rule rule) {
    return rule.cancelRunningFuture;
  }

  /** A method that starts late may be cleaning up; whatever it blocks on is stopped. */
  @Override
  public WhenLate whenLate() {
    return WhenLate.RUN;
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    if (thrown != null) {
      return super.judge(rule, result, thrown);
    }
    if (result instanceof UnreadFuture) {
      return super.judge(rule, null, ((UnreadFuture) result).visibleFailure());
    }
    Throwable inResult = guarded.hidesResultType ? ValueClass.failureIn(result) : null;
    if (inResult != null) {
      return super.judge(rule, null, inResult);
    }
    guarded.hidesLaterResult(rule, result);
    if (rule.failures.failedResults.isEmpty()) {
      int status = guarded.mayGiveResponse ? HttpStatuses.ofResult(result) : HttpStatuses.NONE;
      return status == HttpStatuses.NONE
          ? Verdict.HEALTHY
          : Statuses.judge(rule, status, () -> false);
    }
    return !guarded.isVoid && FailedResults.include(rule, result, guarded.environment.events)
        ? Verdict.FAILURE
        : Verdict.HEALTHY;
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    boolean failed = ExceptionVerdicts.isFailure(rule, thrown);
    if (!failed) {
      String text =
          "takes "
              + describe(null, thrown)
              + " for a healthy answer; to count it as a failure, list it under recordExceptions";
      guarded.environment.events.emitOnce(
          Event.of(LogSettings.Level.INFO, "healthy-exception", rule, text));
    }
    return failed;
  }

  @Override
  public String describe(@Nullable Object result, @Nullable Throwable thrown) {
    int status = thrown == null ? HttpStatuses.ofResult(result) : HttpStatuses.of(thrown);
    return super.describe(result, thrown)
        + (status == HttpStatuses.NONE ? "" : " with HTTP " + status);
  }

  @Override
  protected boolean isCancellation(Throwable thrown) {
    return (super.isCancellation(thrown) || ExceptionVerdicts.includeInterrupt(thrown))
        && !ExceptionVerdicts.includeOwnTimeout(thrown);
  }

  /** A failed result or the method's own exception may be due to its arguments. */
  @Override
  public boolean mayBeFaultOfRequest(@Nullable Object result, @Nullable Throwable thrown) {
    return thrown == null
        ? !Statuses.meansUnavailable(HttpStatuses.ofResult(result))
        : ExceptionVerdicts.mayBeFaultOfRequest(thrown);
  }

  @Override
  public boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    if (verdict == Verdict.HEALTHY && thrown != null && retry.retryExceptions.isEmpty()) {
      return ExceptionVerdicts.wasRolledBack(thrown);
    }
    return super.isWorthRetrying(retry, verdict, result, thrown);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    if (matched.isProxied || !Repeatable.IF_DECLARED.allowsUnder(call.rule())) {
      return Repeatable.NEVER;
    }
    String usedUp = OneShot.among(call.arguments());
    if (usedUp != null) {
      call.warnOnce(woven + " is not retried, since an argument is or holds " + usedUp);
      return Repeatable.NEVER;
    }
    return Repeatable.IF_DECLARED;
  }

  @Override
  public Repeatable repeatableAtOnce(@Nullable Object[] arguments) {
    return matched.isProxied || OneShot.among(arguments) != null
        ? Repeatable.NEVER
        : Repeatable.IF_DECLARED;
  }

  @Override
  public boolean runsSideBySide() {
    return guarded.returnsFuture;
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return MethodFailures.allows(guarded.site.method, ClassShape.of(checked));
  }

  @Override
  public Throwable rejection(String message) {
    return guarded.failures.rejection(message);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return guarded.failures.timeout(message, cause);
  }

  @Override
  public Throwable asRuleThrows(Rule rule, Throwable ours) {
    return rule.throwClass == null ? ours : guarded.failures.as(rule.throwClass, ours);
  }

  @Override
  public void discard(Object result) {
    DroppedResults.release(result);
  }

  @Override
  public boolean isShared(@Nullable Object receiver, Object result, @Nullable Object future) {
    return DroppedResults.isShared(guarded.declaring, receiver, result, future);
  }

  @Override
  public void wroteInCallersTransaction() {
    guarded.writesInCallersTransaction = true;
  }

  @Override
  public @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback)
      throws Throwable {
    if (call.wasRejected()
        && guarded.writesInCallersTransaction
        && CallStack.current().holdsAnything()) {
      call.warnOnce(
          woven + " gets no fallback inside a transaction, which would commit without its changes");
      return null;
    }
    return matched.isProxied ? null : guarded.fallbacks.start(call, fallback, key);
  }

  /** Forgets the kept answer, when a newer one is good but {@code lastGood} cannot keep it. */
  protected final void keepNoAnswer(CallView call, String which) {
    guarded.fallbacks.lastGood.keepNone(call, key, which);
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (!call.rule().fallback.isEmpty()
        && call.verdict() == Verdict.HEALTHY
        && call.thrown() == null) {
      keepAnswer(call, call.result());
    }
    return null;
  }

  /** Keeps a good answer for {@code lastGood}, if the rule has that fallback. */
  protected final void keepAnswer(CallView call, @Nullable Object answer) {
    if ((guarded.unfollowedResult == null || guarded.isVoid)
        && ValueClass.failureIn(answer) == null
        && !guarded.hidesLaterResult(call.rule(), answer)) {
      guarded.fallbacks.lastGood.remember(call, key, answer);
    }
  }

  @Override
  public Throwable injectedException(Class<? extends Throwable> type, String message)
      throws ReflectiveOperationException {
    Throwable withState =
        type.getName().startsWith("java.sql.") ? SqlFailures.injected(type, message) : null;
    return withState != null ? withState : super.injectedException(type, message);
  }
}
