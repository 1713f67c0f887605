package dev.resilience.agent.guard.call;

import dev.resilience.agent.spi.Verdict;
import org.jspecify.annotations.Nullable;

/** Keeps a call that waits for the circuit waiting after it has failed as a probe. */
final class WaitingPolicy extends Policy {
  /** A breaker with a fixed wait has a round of probes, which one call must not use up at once. */
  private static final long AFTER_FAILED_PROBE_NANOS = 250_000_000;

  @Override
  @Nullable Step apply(Call call) {
    AdmissionWait wait = call.verdict() == Verdict.FAILURE ? call.admitter.admissionWait() : null;
    if (wait == null) {
      return null;
    }
    wait.attemptFailed();
    if (call.admitter.probing
        && call.plan.breaker != null
        && call.operation.mayBeFaultOfRequest(call.result(), call.thrown())) {
      wait.suspectRequest(call.plan.breaker);
    }
    boolean waitsOn =
        call.admitter.probing
            && call.mayRunAgain()
            && call.operation.repeatable(call).allowsUnder(call.plan.rule)
            && wait.outlastsFailedProbe();
    return waitsOn ? call.admitter.againAfter(AFTER_FAILED_PROBE_NANOS) : null;
  }
}
