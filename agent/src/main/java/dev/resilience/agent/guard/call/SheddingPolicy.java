package dev.resilience.agent.guard.call;

import dev.resilience.agent.policy.shed.CpuShedding;
import dev.resilience.agent.spi.Refusal;
import org.jspecify.annotations.Nullable;

/** Refuses a share of the calls while the process is short of CPU. */
final class SheddingPolicy extends Policy {
  private final CpuShedding shedding;

  SheddingPolicy(CpuShedding shedding) {
    this.shedding = shedding;
  }

  @Override
  @Nullable Step apply(Call call) {
    // The share is set by the housekeeper, which must not rest through the onset of an overload.
    call.guard.environment.activity.note();
    return isAmong(shedding.offer())
        ? null
        : call.admitter.refuse(Refusal.CPU, "the process is short of CPU");
  }
}
