package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.Recording;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.web.reactive.function.client.ClientResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Response bodies, which hold their connection until they are read. */
@SuppressWarnings("FutureReturnValueIgnored")
final class ResponseBodies {
  /** Takes bytes as an output stream does. */
  interface Sink {
    void write(byte[] bytes, int offset, int length);
  }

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
  static void copy(DataBuffer buffer, Sink sink) {
    int position = buffer.readPosition();
    byte[] bytes = new byte[buffer.readableByteCount()];
    buffer.read(bytes).readPosition(position);
    sink.write(bytes, 0, bytes.length);
  }

  static void release(ClientResponse response) {
    response.releaseBody().timeout(DRAIN).subscribe(null, alreadyGone -> {});
  }

  /** Reads a small body ahead, which frees its connection. Null for any other. */
  static @Nullable CompletableFuture<byte[]> readAhead(ClientResponse response) {
    BodyCopy bytes = new BodyCopy(MOST_KEPT);
    if (!bytes.tryMakeRoom(response.headers().contentLength().orElse(Long.MAX_VALUE))) {
      return null;
    }
    return response
        .bodyToFlux(DataBuffer.class)
        .doOnNext(
            buffer -> {
              try {
                copy(
                    buffer,
                    (more, offset, length) -> {
                      if (!bytes.tryAdd(more, offset, length)) {
                        throw new DataBufferLimitException(
                            "the body is longer than its Content-Length");
                      }
                    });
              } finally {
                DataBufferUtils.release(buffer);
              }
            })
        .then(Mono.fromSupplier(bytes::toByteArray))
        .toFuture();
  }

  static Flux<DataBuffer> recorded(Flux<DataBuffer> body, Recording recording) {
    // A second subscriber finds the body spent, and that is no answer to keep.
    AtomicBoolean taken = new AtomicBoolean();
    return Flux.defer(
        () ->
            taken.getAndSet(true)
                ? body
                : body.doOnNext(buffer -> copy(buffer, recording::append))
                    .doOnComplete(recording::complete)
                    .doFinally(signal -> recording.abandon()));
  }
}
