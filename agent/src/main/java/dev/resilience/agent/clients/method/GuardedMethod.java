package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.method.fallback.MethodFallbacks;
import dev.resilience.agent.clients.method.select.AsyncProxy;
import dev.resilience.agent.clients.method.select.GivingBack;
import dev.resilience.agent.clients.method.select.NotFollowed;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.clients.results.futures.FutureType;
import dev.resilience.agent.clients.results.futures.Futures;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.PerClass;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.lang.reflect.Modifier;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What all calls of one woven method share, under every rules file and on every class. */
final class GuardedMethod {
  /** Whether a class's instances stand for work that goes on, as futures and streams do. */
  private static final ClassValue<Boolean> COMES_LATER =
      new PerClass<>(type -> NotFollowed.comesLater(ClassShape.of(type)));

  final Site site;
  final Class<?> declaring;
  final Environment environment;
  final MethodFallbacks fallbacks;
  final MethodFailures failures;

  /**
   * The type of the caller's future; null unless the agent can make the one that is declared. Where
   * that is a plain Future, it follows what the method last returned, to which a caller may cast
   * it.
   */
  volatile @Nullable FutureType future;

  final boolean returnsFuture;
  final boolean returnsStage;
  final boolean declaresPlainFuture;

  /** Whether it declares a class of futures that the agent cannot make. */
  final boolean returnsOwnFuture;

  /** Null unless the method is a proxy's, and may only hand its call to another thread. */
  final @Nullable AsyncProxy asyncProxy;

  final boolean isVoid;

  /** Whether its guard runs inside its monitor. A publisher is subscribed to outside it. */
  final boolean runsInsideLock;

  /** For the log, if the method's outcome comes later in a form that the agent cannot follow. */
  final @Nullable String unfollowedResult;

  /** Whether it returns Object, or a type variable, so that only a result shows what it is. */
  final boolean hidesResultType;

  /** Whether its outcome may be a response with an HTTP status. */
  final boolean mayGiveResponse;

  /** Whether a call has been seen to change data in a transaction that its caller was to end. */
  volatile boolean writesInCallersTransaction;

  /** Whether it takes a lock for its caller, or has been seen to need one that its caller has. */
  volatile boolean needsCallersThread;

  /** Spares later calls the making of a warning about the class of a result. */
  private volatile boolean warnedOfResult;

  GuardedMethod(Site site) {
    MethodShape method = site.method;
    this.site = site;
    declaring = site.type();
    environment = site.rulebook.environment;
    fallbacks = new MethodFallbacks(site);
    failures = new MethodFailures(site);
    returnsFuture = ResultTypes.returnsFuture(method);
    future = returnsFuture ? Futures.nearest(site.returnType()) : null;
    returnsStage = future == FutureType.COMPLETION_STAGE;
    declaresPlainFuture = method.returnType().equals(Future.class.getName());
    returnsOwnFuture = ResultTypes.returnsOwnFuture(ClassShape.of(declaring), method);
    isVoid = method.returnType().equals("void");
    asyncProxy = isVoid || returnsFuture ? AsyncProxy.ifPossible(declaring, method) : null;
    runsInsideLock = Modifier.isSynchronized(method.access) && PublisherType.of(method) == null;
    unfollowedResult = NotFollowed.laterResult(ClassShape.of(declaring), method);
    hidesResultType = method.returnType().equals(Object.class.getName());
    mayGiveResponse =
        ResultTypes.include(method)
            || returnsOwnFuture
            || HttpStatuses.isResponse(method.returnType());
    needsCallersThread = GivingBack.isOwedAfter(method);
  }

  /**
   * Whether a result is a future or the like, although the signature does not say so. Warns once.
   */
  boolean hidesLaterResult(Rule rule, @Nullable Object result) {
    if (!hidesResultType || result == null || !COMES_LATER.get(result.getClass())) {
      return false;
    }
    if (!warnedOfResult) {
      warnedOfResult = true;
      environment.events.warnOfNoEffect(
          rule, site + " " + NotFollowed.saysReturns(result.getClass().getName()));
    }
    return true;
  }

  /** Warns once if a method has met a failing dependency while it assembled its publisher. */
  void warnIfOutage(@Nullable Throwable thrown) {
    if (thrown != null && !warnedOfResult && !ExceptionVerdicts.mayBeFaultOfRequest(thrown)) {
      warnedOfResult = true;
      environment.events.warnOfNoEffect(
          site
              + " threw "
              + thrown.getClass().getName()
              + " before it returned its publisher, and a rule covers only subscriptions;"
              + " name the code that does that work too");
    }
  }

  /** Warns once that a caller gets the agent's future in place of one of a special class. */
  void warnOfReplacing(Object returned) {
    if (!warnedOfResult && returnsFuture && Futures.isSpecial(returned)) {
      warnedOfResult = true;
      environment.events.warnOfNoEffect(
          site
              + " returns a "
              + returned.getClass().getName()
              + ", but under a timeout, retry, hedge, fallback or thread pool its caller gets"
              + " a plain future, which cannot be cast to that");
    }
  }
}
