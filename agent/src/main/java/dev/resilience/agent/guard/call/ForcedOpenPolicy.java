package dev.resilience.agent.guard.call;

import dev.resilience.agent.spi.Refusal;

/** Refuses every call, for a rule whose circuit is forced open. */
final class ForcedOpenPolicy extends Policy {
  @Override
  Step apply(Call call) {
    return call.admitter.refuse(Refusal.CIRCUIT, "circuit is forced open");
  }
}
