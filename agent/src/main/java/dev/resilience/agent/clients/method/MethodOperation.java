package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.method.fallback.CallKey;
import dev.resilience.agent.clients.method.fallback.MethodFallbacks;
import dev.resilience.agent.clients.method.objects.DroppedResults;
import dev.resilience.agent.clients.method.objects.OneShot;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A call of an application's method. One serves every call, but for {@code lastGood}. */
public class MethodOperation extends Operation
    implements ApplicationCode, AsyncOperation, FallbackAnswers {
  private static final String SQL = "java.sql.SQLException";

  final boolean isAsync;
  private final Site site;
  private final MethodShape method;
  private final GuardedMethod guarded;
  private final MethodFallbacks fallbacks;
  private final MethodFailures failures;
  private final boolean proxied;
  private final boolean isVoid;
  private final Admission admission;
  private final Events events;

  /** What {@code lastGood} knows the call by; null if nothing. */
  private final @Nullable Object key;

  MethodOperation(GuardedMethod guarded, boolean proxied, @Nullable Object key) {
    super(guarded.site);
    this.guarded = guarded;
    this.site = guarded.site;
    this.method = site.method;
    this.fallbacks = guarded.fallbacks;
    this.failures = guarded.failures;
    this.proxied = proxied;
    this.key = key;
    this.events = site.rulebook.environment.events;
    isAsync = returnsFuture(method);
    isVoid = method.returnType().equals("void");
    admission = runsInsideLock(method) ? Admission.INSIDE_LOCK : Admission.ORDINARY;
  }

  /** For a subclass that serves one call. */
  protected MethodOperation(MethodOperation same) {
    this(same.guarded, same.proxied, same.key);
  }

  /** A publisher is subscribed to after its method has let go of the lock. */
  static boolean runsInsideLock(MethodShape method) {
    return Modifier.isSynchronized(method.access) && !returnsPublisher(method);
  }

  public static boolean returnsPublisher(MethodShape method) {
    return returnsFlux(method) || method.returnType().equals("reactor.core.publisher.Mono");
  }

  public static boolean returnsFlux(MethodShape method) {
    return method.returnType().equals("reactor.core.publisher.Flux");
  }

  /** For one call. The key is taken before the body runs, since that may change its arguments. */
  MethodOperation keyed(@Nullable Object receiver, @Nullable Object[] arguments) {
    return new MethodOperation(guarded, proxied, CallKey.of(receiver, arguments));
  }

  public static boolean returnsFuture(MethodShape method) {
    return method.returnType().equals(CompletableFuture.class.getName())
        || method.returnType().equals(CompletionStage.class.getName());
  }

  @Override
  public Admission admission() {
    return admission;
  }

  @Override
  public boolean mayChangeThread() {
    return admission == Admission.ORDINARY && !proxied;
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
    return !rule.failures.failedResults.isEmpty()
            && !isVoid
            && FailedResults.include(rule, result, events)
        ? Verdict.FAILURE
        : Verdict.HEALTHY;
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    boolean failed = isFailure(thrown);
    if (!failed) {
      String text =
          "takes "
              + thrown.getClass().getName()
              + " for a healthy answer; to count it as a failure, list it under recordExceptions";
      events.emitOnce(Event.of(LogSettings.Level.INFO, "healthy-exception", rule, text));
    }
    return failed;
  }

  private static boolean isFailure(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof Rejected
          || cause instanceof IOException
          || cause instanceof TimeoutException) {
        return true;
      }
      if (Causes.isA(cause, SQL)) {
        return SqlStates.isFailure(cause);
      }
    }
    return (thrown instanceof RuntimeException || thrown instanceof Error)
        && !(thrown instanceof IllegalArgumentException);
  }

  @Override
  public boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    if (verdict == Verdict.HEALTHY && thrown != null && retry.retryExceptions.isEmpty()) {
      return Causes.of(thrown).stream()
          .anyMatch(cause -> Causes.isA(cause, SQL) && SqlStates.wasRolledBack(cause));
    }
    return super.isWorthRetrying(retry, verdict, result, thrown);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    if (proxied || !Repeatable.IF_DECLARED.allowsUnder(call.rule())) {
      return Repeatable.NEVER;
    }
    for (Object argument : call.arguments()) {
      if (OneShot.is(argument)) {
        call.warnOnce(woven + " is not retried, since an argument is a stream, reader or iterator");
        return Repeatable.NEVER;
      }
    }
    return Repeatable.IF_DECLARED;
  }

  @Override
  public Repeatable repeatableAtOnce(@Nullable Object[] arguments) {
    return proxied || OneShot.is(arguments) ? Repeatable.NEVER : Repeatable.IF_DECLARED;
  }

  @Override
  public boolean runsSideBySide() {
    return isAsync;
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    for (Class<?> type = checked; type != null; type = type.getSuperclass()) {
      if (method.exceptions.contains(type.getName())) {
        return true;
      }
    }
    return isAsync || returnsPublisher(method);
  }

  @Override
  public Throwable rejection(String message) {
    return failures.rejection(message);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return failures.timeout(message, cause);
  }

  @Override
  public Throwable asRuleThrows(Rule rule, Throwable ours) {
    return rule.throwClass == null ? ours : failures.as(rule.throwClass, ours);
  }

  @Override
  public void discard(Object result) {
    DroppedResults.close(result);
  }

  @Override
  public boolean isShared(@Nullable Object receiver, Object result, @Nullable Object future) {
    return DroppedResults.isKept(site.type(), receiver, result, future);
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
    return proxied ? null : fallbacks.start(call, fallback, key);
  }

  /** In place of {@link #deliver}, for a good answer that {@code lastGood} cannot keep. */
  protected final void keepNoAnswer(CallView call, String which) {
    if (LastGood.settingsOf(call.rule()) != null) {
      call.warnOnce("lastGood keeps no answer of " + woven + " " + which);
      fallbacks.forget(key);
    }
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
    if (guarded.unfollowedResult == null) {
      fallbacks.remember(call, key, answer);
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
