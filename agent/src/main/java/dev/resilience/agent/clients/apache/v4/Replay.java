package dev.resilience.agent.clients.apache.v4;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.http.HttpException;
import org.apache.http.HttpResponse;
import org.apache.http.nio.ContentDecoder;
import org.apache.http.nio.IOControl;
import org.apache.http.nio.protocol.HttpAsyncResponseConsumer;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Gives the caller's consumer a response from memory, as fast as it takes it. */
final class Replay implements ContentDecoder, IOControl {
  private final CompletableFuture<@Nullable Object> made = new CompletableFuture<>();
  private final HttpAsyncResponseConsumer<?> consumer;
  private final HttpContext context;
  private final ByteBuffer body;

  /** Counts the reasons to go on, so that one thread at a time feeds the consumer. */
  private final AtomicInteger wakeUps = new AtomicInteger(1);

  private volatile boolean isSuspended;
  private volatile boolean isCompleted;

  Replay(HttpAsyncResponseConsumer<?> consumer, HttpContext context, byte[] body) {
    this.consumer = consumer;
    this.context = context;
    this.body = ByteBuffer.wrap(body);
  }

  /** Returns the future of what the consumer makes. */
  CompletableFuture<?> start(HttpResponse head) {
    try {
      isCompleted = head.getEntity() == null;
      consumer.responseReceived(head);
      feed();
    } catch (IOException | HttpException | RuntimeException thrownByConsumer) {
      made.completeExceptionally(thrownByConsumer);
    }
    return made;
  }

  private void feed() {
    try {
      for (int seen = wakeUps.get(); seen > 0 && !made.isDone(); seen = wakeUps.addAndGet(-seen)) {
        while (!isCompleted && !isSuspended && !made.isDone() && !consumer.isDone()) {
          consumer.consumeContent(this, this);
        }
        if (isCompleted) {
          consumer.responseCompleted(context);
          Exception failure = consumer.getException();
          if (failure != null) {
            made.completeExceptionally(failure);
          } else {
            made.complete(consumer.getResult());
          }
        } else if (consumer.isDone()) {
          made.cancel(false);
        }
      }
    } catch (IOException | RuntimeException thrownByConsumer) {
      made.completeExceptionally(thrownByConsumer);
    }
  }

  @Override
  public int read(ByteBuffer into) {
    int count = move(body, into);
    isCompleted = !body.hasRemaining();
    return count == 0 && isCompleted ? -1 : count;
  }

  /** Moves as many bytes as fit, and returns their number. */
  static int move(ByteBuffer from, ByteBuffer into) {
    byte[] part = new byte[Math.min(from.remaining(), into.remaining())];
    from.get(part);
    into.put(part);
    return part.length;
  }

  @Override
  public boolean isCompleted() {
    return isCompleted;
  }

  @Override
  public void suspendInput() {
    isSuspended = true;
  }

  @Override
  public void requestInput() {
    isSuspended = false;
    if (wakeUps.getAndIncrement() == 0) {
      feed();
    }
  }

  @Override
  public void requestOutput() {}

  @Override
  public void suspendOutput() {}

  @Override
  public void shutdown() {
    made.cancel(false);
  }
}
