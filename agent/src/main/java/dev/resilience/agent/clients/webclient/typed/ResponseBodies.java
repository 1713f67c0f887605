package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.web.reactive.function.client.ClientResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Response bodies, which hold their connection until they are read. */
final class ResponseBodies {
  /** After this, a new connection is cheaper than the rest of a body that nobody wants. */
  static final Duration DRAIN = Duration.ofMillis(500);

  private static final int MOST_KEPT = 64 * 1024;

  private ResponseBodies() {}

  static Flux<DataBuffer> of(byte[] bytes) {
    return Flux.defer(
        () ->
            bytes.length == 0
                ? Flux.empty()
                : Flux.just(DefaultDataBufferFactory.sharedInstance.wrap(bytes)));
  }

  /** Leaves the buffer as it was. */
  static byte[] bytesOf(DataBuffer buffer) {
    int position = buffer.readPosition();
    byte[] bytes = new byte[buffer.readableByteCount()];
    buffer.read(bytes).readPosition(position);
    return bytes;
  }

  /** Reads a small body ahead, which frees its connection. Returns null for any other. */
  static @Nullable CompletableFuture<byte[]> readAhead(ClientResponse response) {
    BodyCopy copy = new BodyCopy(MOST_KEPT);
    if (!copy.tryMakeRoom(response.headers().contentLength().orElse(Long.MAX_VALUE))) {
      return null;
    }
    Consumer<DataBuffer> add =
        buffer -> {
          byte[] bytes = bytesOf(buffer);
          DataBufferUtils.release(buffer);
          if (!copy.tryAdd(bytes, 0, bytes.length)) {
            throw new DataBufferLimitException("the body is longer than its Content-Length");
          }
        };
    return response
        .bodyToFlux(DataBuffer.class)
        .doOnNext(add)
        .then(Mono.fromSupplier(copy::toByteArray))
        .toFuture();
  }

  /** Reports the body's progress to the watch, and ends it with a timeout if it stalls. */
  static Flux<DataBuffer> watched(Flux<DataBuffer> body, BodyWatch watch, GuardView guard) {
    Flux<DataBuffer> reported =
        body.doOnRequest(watch::asked)
            .doOnNext(
                buffer -> {
                  watch.arrived();
                  watch.copy(() -> bytesOf(buffer));
                  watch.passedOn();
                })
            .doOnComplete(() -> watch.end(true))
            .doOnError(watch::endWith)
            .doOnCancel(watch::endByCancel);
    Flux<DataBuffer> first =
        watch.idleNanos == Environment.NEVER ? reported : bounded(reported, watch, guard);
    // A second subscriber finds the body spent, and that is no answer to keep.
    AtomicBoolean taken = new AtomicBoolean();
    return Flux.defer(() -> taken.getAndSet(true) ? body : first);
  }

  private static Flux<DataBuffer> bounded(Flux<DataBuffer> body, BodyWatch watch, GuardView guard) {
    Mono<Long> over =
        Mono.defer(() -> Mono.delay(Duration.ofNanos(watch.nanosLeft())))
            .repeat()
            .filter(tick -> watch.nanosLeft() == 0)
            .next();
    Supplier<Throwable> stalled =
        () -> {
          guard.recordStall();
          return IoFailures.timeout(guard.saysStalled(watch.idleNanos), null);
        };
    return body.timeout(over, buffer -> over, Mono.error(stalled));
  }
}
