package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.rules.Rule;

/**
 * Decides how long a writer waits for its 202. Holding it for twice the target's latency slows a
 * single writer to half the speed of delivery. It also makes the calls of many writers overlap, so
 * that their requests may be delivered side by side.
 */
public final class HoldTime {
  /** Bounds a hold under a rule that has no timeout. */
  private static final long LONGEST_NANOS = 30_000_000_000L;

  /**
   * Writes that are answered at once overlap with nothing, so each of them would later take the
   * target's whole latency alone. A busy application therefore needs a brief hold during an outage
   * too, or its queue fills up after the outage.
   */
  private static final long LONGEST_WHILE_FAILING_NANOS = 50_000_000;

  private final long beganNanos;

  /** When the hold ends at the latest, by {@link System#nanoTime}. */
  private final long latestNanos;

  /** The latency of direct calls, which stands in until a delivery has been answered. */
  private final long directLatencyNanos;

  HoldTime(long beganNanos, long latestNanos, long directLatencyNanos) {
    this.beganNanos = beganNanos;
    this.latestNanos = latestNanos;
    this.directLatencyNanos = directLatencyNanos;
  }

  /**
   * Only a write that joins a backlog is held. Its hold leaves a tenth of the rule's timeout
   * unused, and half of the time that an enclosing call has left.
   *
   * @param beganNanos when the call began, by {@link System#nanoTime}
   */
  public static HoldTime of(CallView call, long beganNanos) {
    if (call.refusal() != Refusal.DIVERTED || call.rule().mode != Rule.Mode.ENFORCE) {
      return new HoldTime(beganNanos, beganNanos, 0);
    }
    long now = System.nanoTime();
    long left = Math.min(LONGEST_NANOS, call.timeoutNanos() / 10 * 9) - (now - beganNanos);
    long outerDeadline = CallStack.current().deadline();
    if (outerDeadline != Environment.NEVER) {
      left = Math.min(left, (outerDeadline - call.guard().environment().now()) / 2);
    }

    return new HoldTime(beganNanos, now + left, call.guard().medianNanos());
  }

  /** The span of a call whose request is queued now. Its 202 is due when the span ends. */
  CallSpan span(TargetStatus target, long nowNanos) {
    long latency = target.latencyNanos > 0 ? target.latencyNanos : directLatencyNanos;
    long wanted =
        target.isFailing ? Math.min(latency / 4, LONGEST_WHILE_FAILING_NANOS) : 2 * latency;
    return CallSpan.between(
        beganNanos, nowNanos + Math.max(0, Math.min(wanted, latestNanos - nowNanos)));
  }
}
