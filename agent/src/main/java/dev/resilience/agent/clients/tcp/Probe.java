package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Verdict;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A breaker's probe of a silent target, which has connected. It fails if the first wait for a reply
 * on its connection times out, and succeeds otherwise.
 */
final class Probe {
  /** A connection that awaits no reply by then may never do so, and must not keep others out. */
  private static final long NANOS_TO_BEGIN_WAITING = 1_000_000_000;

  /** There is one for each rule that the connect has passed, shadows included. */
  private final Queue<PausedCall> calls = new ConcurrentLinkedQueue<>();

  private final Environment environment;
  private final long connectedAt;

  volatile boolean awaitsReply;

  Probe(Environment environment) {
    this.environment = environment;
    connectedAt = environment.now();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task does nothing to a probe that has ended.
  void add(PausedCall call) {
    calls.add(call);
    environment.schedule(
        NANOS_TO_BEGIN_WAITING,
        () -> {
          if (!awaitsReply) {
            end(Verdict.HEALTHY);
          }
        });
  }

  /** Any thread may call it, and only the first verdict counts. */
  void end(Verdict verdict) {
    for (PausedCall call = calls.poll(); call != null; call = calls.poll()) {
      call.endAt(connectedAt, verdict);
    }
  }
}
