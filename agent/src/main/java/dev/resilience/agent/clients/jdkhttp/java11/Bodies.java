package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.spi.TimedOut;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves bytes into and out of the client's publishers and subscribers. */
final class Bodies {
  private Bodies() {}

  static CompletableFuture<?> feed(
      Flow.Publisher<List<ByteBuffer>> body, BodySubscriber<?> subscriber) {
    body.subscribe(subscriber);
    return subscriber.getBody().toCompletableFuture();
  }

  static Flow.Publisher<List<ByteBuffer>> publisher(byte[] bytes) {
    return subscriber ->
        BodyPublishers.ofByteArray(bytes).subscribe(new Mapping<>(subscriber, List::of));
  }

  /** Reads a publisher that can start over, which also means that it delivers at once. */
  static byte[] read(HttpRequest.BodyPublisher publisher) throws IOException {
    BodySubscriber<byte[]> collector = HttpResponse.BodySubscribers.ofByteArray();
    try {
      publisher.subscribe(new Mapping<>(collector, List::of));
      return collector.getBody().toCompletableFuture().join();
    } catch (RuntimeException e) {
      throw new IOException(e);
    }
  }

  /** Returns the caller's body, which reports each part that the client asks for. */
  static HttpRequest.BodyPublisher followed(
      HttpRequest.BodyPublisher own, Upload upload, IntSupplier ports) {
    Function<ByteBuffer, ByteBuffer> report =
        part -> {
          upload.moved(part.remaining(), ports);
          return part;
        };
    Flow.Publisher<ByteBuffer> parts =
        client -> {
          upload.pause();
          own.subscribe(new Mapping<>(client, report));
        };
    long length = own.contentLength();
    return length > 0
        ? BodyPublishers.fromPublisher(parts, length)
        : BodyPublishers.fromPublisher(parts);
  }

  /** Releases the connection behind a body that nobody will read. */
  static void discard(@Nullable Object body) {
    if (body instanceof HeldBody) {
      discard(((HeldBody) body).body);
    } else if (body instanceof Flow.Publisher) {
      ((Flow.Publisher<?>) body).subscribe(new Cancelling());
    } else if (body instanceof InputStream || body instanceof Stream) {
      try {
        ((AutoCloseable) body).close();
      } catch (Exception alreadyBroken) {
        // Then its connection is gone too.
      }
    }
  }

  static IOException timeout(String message, @Nullable Throwable cause) {
    return IoFailures.withCause(new CallTimeoutException(message), cause);
  }

  private static final class CallTimeoutException extends HttpTimeoutException implements TimedOut {
    private static final long serialVersionUID = 1;

    CallTimeoutException(String message) {
      super(message);
    }

    private Object writeReplace() {
      return new HttpTimeoutException(getMessage());
    }
  }

  /** Passes on each buffer of a request's publisher, as the next subscriber takes it. */
  static class Mapping<T> implements Flow.Subscriber<ByteBuffer> {
    private final Flow.Subscriber<? super T> next;
    private final Function<ByteBuffer, T> map;

    Mapping(Flow.Subscriber<? super T> next, Function<ByteBuffer, T> map) {
      this.next = next;
      this.map = map;
    }

    @Override
    public void onNext(ByteBuffer buffer) {
      next.onNext(map.apply(buffer));
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      next.onSubscribe(subscription);
    }

    @Override
    public void onError(Throwable failure) {
      next.onError(failure);
    }

    @Override
    public void onComplete() {
      next.onComplete();
    }
  }

  private static final class Cancelling implements Flow.Subscriber<Object> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      subscription.cancel();
    }

    @Override
    public void onNext(Object item) {}

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onComplete() {}
  }
}
