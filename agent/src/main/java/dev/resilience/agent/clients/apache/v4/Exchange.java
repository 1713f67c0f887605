package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.Reply;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.IncomingBodies;
import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.http.Header;
import org.apache.http.HttpException;
import org.apache.http.HttpResponse;
import org.apache.http.concurrent.Cancellable;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.nio.ContentDecoder;
import org.apache.http.nio.IOControl;
import org.apache.http.nio.protocol.HttpAsyncResponseConsumer;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of an async request. The caller's consumer can take only one response, so a failed
 * one that may yet be replaced is held back. The client calls it from one thread at a time.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only completes another future.
final class Exchange implements HttpAsyncResponseConsumer<@Nullable Object> {
  private static final int BUFFER = 8192;

  final CompletableFuture<Reply<HttpResponse>> outcome = new CompletableFuture<>();
  volatile @Nullable Cancellable handler;

  private final CompletableFuture<@Nullable Object> made = new CompletableFuture<>();
  private final AsyncRequest request;
  private final HttpAsyncResponseConsumer<?> consumer;

  /** It is null if no rule acts on this send. */
  private final @Nullable CallView call;

  private final Predicate<HttpResponse> holdsBack;
  private volatile @Nullable HttpResponse head;
  private volatile @Nullable BodyCopy held;
  private volatile boolean passesOn;
  private volatile @Nullable BodyWatch watch;

  /** What was held back of a body that turned out too large, and the consumer has yet to read. */
  private ByteBuffer pending = ByteBuffer.allocate(0);

  private @Nullable IOControl watchedControl;

  Exchange(AsyncRequest request, @Nullable CallView call, Predicate<HttpResponse> holdsBack) {
    this.request = request;
    this.consumer = request.consumer;
    this.call = call;
    this.holdsBack = holdsBack;
    made.whenComplete((value, thrown) -> finish(thrown));
    TypedRequest.onCancel(outcome, () -> made.cancel(true));
  }

  FutureCallback<@Nullable Object> callback() {
    return new FutureCallback<@Nullable Object>() {
      @Override
      public void completed(@Nullable Object value) {
        made.complete(value);
      }

      @Override
      public void failed(Exception failure) {
        made.completeExceptionally(failure);
      }

      @Override
      public void cancelled() {
        made.cancel(false);
      }
    };
  }

  /** The connection is closed first, so that nothing is sent or read once the attempt has ended. */
  private void finish(@Nullable Throwable thrown) {
    Cancellable running = handler;
    if (thrown != null && running != null) {
      running.cancel();
    }
    BodyWatch watched = watch;
    if (watched != null) {
      watched.end(thrown == null);
    }
    HttpResponse answered = head;
    BodyCopy body = held;
    if (thrown != null || answered == null) {
      outcome.completeExceptionally(thrown != null ? thrown : new IOException("no response"));
    } else {
      outcome.complete(new Reply<>(answered, made, body == null ? null : body.toByteArray()));
    }
    if (body != null) {
      body.release();
    }
  }

  void stop() {
    made.cancel(true);
  }

  @Override
  public void responseReceived(HttpResponse response) throws IOException, HttpException {
    requireWanted();
    head = response;
    if (call != null) {
      watchBody(call, response);
    }
    if (holdsBack.test(response)) {
      held = new BodyCopy(IncomingBodies.MAX_KEPT_BYTES);
      return;
    }
    passOn(response);
    Header type = response.getFirstHeader("Content-Type");
    if (call != null && type != null && ResponseHead.isEventStream(type.getValue())) {
      outcome.complete(new Reply<>(response, made, null));
    }
  }

  private void requireWanted() throws IOException {
    if (made.isDone()) {
      throw new InterruptedIOException("the attempt was given up");
    }
  }

  private void watchBody(CallView guarded, HttpResponse response) {
    GuardView guard = guarded.guard();
    long idle = guarded.idleNanos();
    BodyWatch body = request.bodies.watchPushed(guarded, request.headOf(response), idle);
    body.asked(Long.MAX_VALUE);
    watch = body;
    body.onStall(
        guard, () -> made.completeExceptionally(IoFailures.timeout(guard.saysStalled(idle), null)));
  }

  private void passOn(HttpResponse response) throws IOException, HttpException {
    passesOn = true;
    request.answerHasBegun = true;
    consumer.responseReceived(response);
  }

  @Override
  public void consumeContent(ContentDecoder decoder, IOControl control) throws IOException {
    requireWanted();
    BodyWatch body = watch;
    BodyCopy copy = held;
    if (copy == null || !holdMore(copy, decoder)) {
      boolean readsThrough = pending.hasRemaining() || (body != null && body.hasWork());
      ContentDecoder source = readsThrough ? new Source(decoder) : decoder;
      int before;
      do {
        before = pending.remaining();
        consumer.consumeContent(source, body == null ? control : watched(control, body));
      } while (pending.remaining() < before && !source.isCompleted());
    }
    if (body != null) {
      body.passedOn();
    }
  }

  /** Returns false if the body has turned out too large, and goes to the consumer after all. */
  private boolean holdMore(BodyCopy copy, ContentDecoder decoder) throws IOException {
    ByteBuffer part = ByteBuffer.allocate(BUFFER);
    while (copy.tryMakeRoom(BUFFER)) {
      ((Buffer) part).clear(); // Java 8 has this method only in Buffer.
      int count = decoder.read(part);
      copy.tryAdd(part.array(), 0, Math.max(0, count));
      if (count <= 0 || decoder.isCompleted()) {
        return true;
      }
    }
    pending = ByteBuffer.wrap(copy.toByteArray());
    held = null;
    copy.release();
    try {
      passOn(Objects.requireNonNull(head));
    } catch (HttpException e) {
      throw new IOException(e);
    }
    return false;
  }

  /** Silence is not the server's while the consumer wants no more. */
  private IOControl watched(IOControl control, BodyWatch body) {
    if (watchedControl == null) {
      watchedControl =
          Interposed.before(
              control,
              IOControl.class,
              (method, arguments, own) -> {
                if (method.equals("suspendInput")) {
                  body.readerIsFull();
                } else if (method.equals("requestInput")) {
                  body.asked(Long.MAX_VALUE);
                }
                return own.call();
              });
    }
    return watchedControl;
  }

  /** Reads what is pending and then the connection, whose bytes it copies for {@code lastGood}. */
  private final class Source implements ContentDecoder {
    private final ContentDecoder decoder;

    Source(ContentDecoder decoder) {
      this.decoder = decoder;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
      if (pending.hasRemaining()) {
        return Replay.move(pending, into);
      }
      int count = decoder.read(into);
      BodyWatch body = watch;
      if (body != null && count > 0) {
        body.copy(
            () -> {
              ByteBuffer read = into.duplicate();
              ((Buffer) read).limit(into.position()).position(into.position() - count);
              return BodyWatch.bytesOf(read);
            });
      }
      return count;
    }

    @Override
    public boolean isCompleted() {
      return !pending.hasRemaining() && decoder.isCompleted();
    }
  }

  @Override
  public void responseCompleted(HttpContext context) {
    if (passesOn) {
      consumer.responseCompleted(context);
    }
  }

  @Override
  public @Nullable Exception getException() {
    return passesOn ? consumer.getException() : null;
  }

  @Override
  public @Nullable Object getResult() {
    return passesOn && consumer.isDone() ? consumer.getResult() : null;
  }

  @Override
  public boolean isDone() {
    return passesOn && consumer.isDone();
  }

  // The caller's consumer learns of a failure, a cancel and the end only once the whole call has
  // ended.

  @Override
  public void failed(Exception failure) {}

  @Override
  public boolean cancel() {
    return true;
  }

  @Override
  public void close() {}
}
