package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.AsyncAttempt;
import dev.resilience.agent.clients.apache.Reply;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.protocols.http.PushedResponse;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.http.Header;
import org.apache.http.HttpException;
import org.apache.http.HttpResponse;
import org.apache.http.concurrent.Cancellable;
import org.apache.http.nio.ContentDecoder;
import org.apache.http.nio.IOControl;
import org.apache.http.nio.protocol.HttpAsyncResponseConsumer;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One send of an async request. The client calls this consumer from one thread at a time. */
final class Exchange extends AsyncAttempt<HttpResponse>
    implements HttpAsyncResponseConsumer<@Nullable Object> {
  private static final int BUFFER = 8192;

  private final HttpAsyncResponseConsumer<?> consumer;
  private volatile @Nullable Cancellable handler;
  private @Nullable HttpResponse heldHead;

  /** What was held back of a body that turned out too large, and the consumer has yet to read. */
  private ByteBuffer pending = ByteBuffer.allocate(0);

  private @Nullable IOControl watchedControl;

  Exchange(HttpAsyncResponseConsumer<?> consumer, PushedResponse<Reply<HttpResponse>> response) {
    super(response);
    this.consumer = consumer;
  }

  /** Notes the handler that carries this send. */
  void runsOn(Cancellable given) {
    handler = given;
    // A send that is only observed may be an alternate's, whose own exchange has to stop it.
    if (response.isOnlyObserved() && consumer instanceof Exchange) {
      ((Exchange) consumer).runsOn(given);
    }
  }

  @Override
  protected void dropConnection() {
    Cancellable running = handler;
    if (running != null) {
      running.cancel();
    }
  }

  @Override
  public void responseReceived(HttpResponse head) throws IOException, HttpException {
    if (headCame(head)) {
      consumer.responseReceived(head);
      Header type = head.getFirstHeader("Content-Type");
      endIfEventStream(head, type == null ? null : type.getValue());
    } else {
      heldHead = head;
    }
  }

  @Override
  public void consumeContent(ContentDecoder decoder, IOControl control) throws IOException {
    requireWanted();
    BodyWatch body = response.watch();
    if (!response.passesOn()) {
      holdMore(decoder);
    }
    if (response.passesOn()) {
      boolean readsThrough = pending.hasRemaining() || (body != null && body.hasWork());
      ContentDecoder source = readsThrough ? new Source(decoder) : decoder;
      int before;
      do {
        before = pending.remaining();
        consumer.consumeContent(source, body == null ? control : watched(control));
      } while (pending.remaining() < before && !source.isCompleted());
    }
    if (body != null) {
      body.passedOn();
    }
  }

  /** A body that turns out too large goes to the consumer after all. */
  private void holdMore(ContentDecoder decoder) throws IOException {
    BodyCopy copy = response.held();
    ByteBuffer part = ByteBuffer.allocate(BUFFER);
    while (copy != null && copy.tryMakeRoom(BUFFER)) {
      ((Buffer) part).clear(); // Java 8 has this method only in Buffer.
      int count = decoder.read(part);
      copy.tryAdd(part.array(), 0, Math.max(0, count));
      if (count <= 0 || decoder.isCompleted()) {
        return;
      }
    }
    pending = passOn();
    try {
      consumer.responseReceived(Objects.requireNonNull(heldHead));
    } catch (HttpException e) {
      throw new IOException(e);
    }
  }

  /** Silence is not the server's while the consumer wants no more. */
  private IOControl watched(IOControl control) {
    if (watchedControl == null) {
      watchedControl =
          Interposed.before(
              control,
              IOControl.class,
              (method, arguments, own) -> {
                if (method.equals("suspendInput") || method.equals("requestInput")) {
                  response.readerWantsMore(method.equals("requestInput"));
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
      if (count > 0) {
        ByteBuffer read = into.duplicate();
        ((Buffer) read).limit(into.position()).position(into.position() - count);
        response.received(read);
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
    response.end(true);
    if (reachesConsumer()) {
      consumer.responseCompleted(context);
    }
  }

  @Override
  public @Nullable Exception getException() {
    return reachesConsumer() ? consumer.getException() : null;
  }

  @Override
  public @Nullable Object getResult() {
    return response.isOnlyObserved() || isDone() ? consumer.getResult() : null;
  }

  @Override
  public boolean isDone() {
    return reachesConsumer() && consumer.isDone();
  }

  // Under a rule, the consumer learns of a failure, a cancel and the end once the call has ended.

  @Override
  public void failed(Exception failure) {
    if (response.isOnlyObserved()) {
      consumer.failed(failure);
    }
  }

  @Override
  public boolean cancel() {
    return !response.isOnlyObserved() || consumer.cancel();
  }

  @Override
  public void close() throws IOException {
    if (response.isOnlyObserved()) {
      consumer.close();
    }
  }
}
