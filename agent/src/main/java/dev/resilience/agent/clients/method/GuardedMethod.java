package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.method.fallback.MethodFallbacks;
import dev.resilience.agent.clients.method.select.NotFollowed;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;

/** What all calls of one woven method share, under every rules file and on every class. */
final class GuardedMethod {
  final Site site;
  final MethodFallbacks fallbacks;
  final MethodFailures failures;

  /** For the log, if the method's outcome comes later in a form that the agent cannot follow. */
  final @Nullable String unfollowedResult;

  /** Whether a call has been seen to change data in a transaction that its caller was to end. */
  volatile boolean writesInCallersTransaction;

  GuardedMethod(Site site) {
    this.site = site;
    fallbacks = new MethodFallbacks(site);
    failures = new MethodFailures(site);
    unfollowedResult = NotFollowed.laterResult(ClassShape.of(site.type()), site.method);
  }
}
