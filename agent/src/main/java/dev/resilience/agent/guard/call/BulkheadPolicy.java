package dev.resilience.agent.guard.call;

import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.spi.Refusal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes a permit of the bulkhead, for which the call may wait as long as its rule says. */
final class BulkheadPolicy extends Policy {
  @Override
  @Nullable Step apply(Call call) {
    Bulkhead bulkhead = call.bulkhead();
    if (bulkhead == null) {
      return null;
    }
    if (bulkhead.tryAcquire()
        || call.hanging().tryAcquireOverLimit(call.plan, bulkhead, call.attempt.isProbe())) {
      call.attempt.take(bulkhead);
      return null;
    }
    long patience = call.admitter.patience(call.plan.bulkheadWaitNanos);
    return patience == 0 ? refuse(call, bulkhead) : call.admitter.awaitPermit(bulkhead, patience);
  }

  @Override
  @Nullable Step afterWait(Call call) {
    return call.admitter.stopAwaitingPermit()
        ? null
        : refuse(call, Objects.requireNonNull(call.bulkhead()));
  }

  private static Step refuse(Call call, Bulkhead bulkhead) {
    call.hanging().tripIfAllHang(call.plan, bulkhead);
    return call.admitter.refuse(
        Refusal.BULKHEAD,
        "bulkhead is full, with "
            + bulkhead.limit()
            + (call.getsConnection() ? " threads waiting for a connection" : " calls in flight"));
  }
}
