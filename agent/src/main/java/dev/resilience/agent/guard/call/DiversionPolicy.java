package dev.resilience.agent.guard.call;

import dev.resilience.agent.spi.Refusal;
import org.jspecify.annotations.Nullable;

/** Lets a client send a call straight to its fallbacks, as a write that must join a queue. */
final class DiversionPolicy extends Policy {
  @Override
  @Nullable Step apply(Call call) {
    String reason =
        call.attempts > 0 || call.admitter.isHedge
            ? null
            : Operations.answers(call.operation).reasonToDivert(call);
    return reason == null ? null : call.admitter.refuse(Refusal.DIVERTED, reason);
  }
}
