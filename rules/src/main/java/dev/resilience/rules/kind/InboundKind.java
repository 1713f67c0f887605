package dev.resilience.rules.kind;

import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.WhenKeys;

/** Describes {@code inbound} rules, which can only turn a servlet container's requests away. */
final class InboundKind extends Kind<InboundPattern> {
  InboundKind() {
    super(
        "inbound",
        NO_PORT,
        "a path pattern",
        "Selects requests to a servlet container, as in GET /shop/reports/**.");
    takes(WhenKeys.HEADER);
    refuses(
        "one client that provokes errors could close the path to all; put it on the calls that fail",
        PolicyKeys.CIRCUIT_BREAKER);
    refuses("a request is read and answered only once", PolicyKeys.RETRY, PolicyKeys.HEDGE);
    refuses(
        "a servlet cannot be stopped safely at any point; put it on the calls that hang",
        PolicyKeys.TIMEOUT);
    refuses("the container has its own timeouts for slow clients", PolicyKeys.IDLE_TIMEOUT);
    refuses("it has no timeout", PolicyKeys.INTERRUPT_ON_TIMEOUT);
    refuses("a request that is turned away gets 503 or 429", PolicyKeys.FALLBACK);
    refuses(
        "it stands in for a dependency; put it on a call that the servlet makes",
        PolicyKeys.INJECT);
    refuses(
        "a request has to stay on the container's thread",
        BulkheadKeys.MAX_THREADS,
        BulkheadKeys.CORE_THREADS,
        BulkheadKeys.QUEUE,
        BulkheadKeys.KEEP_ALIVE);
  }

  @Override
  public InboundPattern parse(String text) {
    return InboundPattern.parse(text);
  }

  @Override
  boolean isPattern(String target) {
    return false;
  }
}
