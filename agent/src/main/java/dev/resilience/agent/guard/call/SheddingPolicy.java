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
    return isAmong(shedding.offer())
        ? null
        : call.admitter.refuse(Refusal.CPU, "the process is short of CPU");
  }
}
