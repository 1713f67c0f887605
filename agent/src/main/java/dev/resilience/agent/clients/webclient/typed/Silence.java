package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.time.Duration;
import org.springframework.core.io.buffer.DataBuffer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/** A body's idle timeout. Only time in which its reader waits counts: a slow reader is no stall. */
final class Silence {
  private final Environment environment;
  private final long limit;

  /** The monitor guards both. */
  private long demand;

  private long since;

  private Silence(Environment environment, long limit) {
    this.environment = environment;
    this.limit = limit;
  }

  static Flux<DataBuffer> bounded(Flux<DataBuffer> body, GuardView guard, long nanos) {
    Mono<DataBuffer> stalled =
        Mono.error(
            () -> {
              guard.recordStall();
              return IoFailures.timeout(guard.saysStalled(nanos), null);
            });
    return Flux.defer(
        () -> {
          Silence silence = new Silence(guard.environment(), nanos);
          Mono<Long> over =
              Mono.defer(() -> Mono.delay(Duration.ofNanos(silence.left())))
                  .repeat()
                  .filter(tick -> silence.left() == 0)
                  .next();
          return body.doOnRequest(silence::asked)
              .doOnNext(buffer -> silence.answered())
              .timeout(over, buffer -> over, stalled);
        });
  }

  private synchronized void asked(long more) {
    since = demand == 0 ? environment.now() : since;
    demand = Operators.addCap(demand, more);
  }

  private synchronized void answered() {
    since = environment.now();
    demand--;
  }

  private synchronized long left() {
    return demand == 0 ? limit : Math.max(0, limit - (environment.now() - since));
  }
}
