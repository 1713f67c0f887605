package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.BodyChannels;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Relocation;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.nio.ContentEncoder;
import org.apache.http.nio.FileContentEncoder;
import org.apache.http.nio.IOControl;
import org.apache.http.nio.entity.EntityAsyncContentProducer;
import org.apache.http.nio.protocol.BasicAsyncRequestProducer;
import org.apache.http.nio.protocol.HttpAsyncRequestProducer;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * The caller's producer, which each attempt borrows. Its monitor keeps a stopped attempt from a
 * later one.
 */
final class RequestSource {
  final HttpAsyncRequestProducer own;

  /**
   * Whether the client itself turns the entity into a stream. It keeps the rest of a buffer when it
   * starts over.
   */
  private final boolean isPlainEntity;

  private final HttpHost host;
  private final HttpRequest head;
  private @Nullable Borrowed latest;
  private volatile boolean isMidBody;

  RequestSource(HttpAsyncRequestProducer own, HttpHost host, HttpRequest head) {
    this.own = own;
    this.host = host;
    this.head = head;
    isPlainEntity =
        isClients() && Fields.read(own, "producer") instanceof EntityAsyncContentProducer;
  }

  boolean isClients() {
    return Relocation.originalName(own.getClass().getName()).startsWith("org.apache.http.");
  }

  /** A producer of the application's own is trusted to start over only after a whole body. */
  boolean startsOver() {
    return own.isRepeatable() && (isClients() || !isMidBody);
  }

  /** Returns the producer of one send, whose body begins at its start. */
  synchronized HttpAsyncRequestProducer borrow(
      HttpHost to, HttpRequest request, IntConsumer moved, BooleanSupplier isGivenUp) {
    boolean isFirst = latest == null;
    latest =
        new Borrowed(
            isPlainEntity && !isFirst ? new BasicAsyncRequestProducer(host, head) : own,
            to,
            request) {
          private boolean isAtStart = isFirst;

          @Override
          public HttpRequest generateRequest() throws IOException {
            if (isGivenUp.getAsBoolean()) {
              throw new InterruptedIOException("the request was aborted");
            }
            return super.generateRequest();
          }

          @Override
          public void produceContent(ContentEncoder encoder, IOControl control) throws IOException {
            synchronized (RequestSource.this) {
              if (!equals(latest)) {
                throw new InterruptedIOException("the attempt was given up");
              }
              if (!isAtStart) {
                isAtStart = true;
                resetRequest();
              }
              isMidBody = true;
              super.produceContent(counting(encoder, moved), control);
              isMidBody = !encoder.isCompleted();
            }
          }

          @Override
          public void failed(Exception failure) {}

          @Override
          public void close() throws IOException {
            if (!producer.equals(own)) {
              producer.close();
            }
          }
        };
    return latest;
  }

  /** The encoder keeps its interfaces, since a file is sent through one of its own. */
  private static ContentEncoder counting(ContentEncoder encoder, IntConsumer moved) {
    Class<? extends ContentEncoder> type =
        encoder instanceof FileContentEncoder ? FileContentEncoder.class : ContentEncoder.class;
    return BodyChannels.counting(encoder, type, moved);
  }

  /** Returns the producer of a request that is sent only once. */
  HttpAsyncRequestProducer asGiven() {
    return own instanceof BasicAsyncRequestProducer && isClients()
        ? own
        : new Borrowed(own, host, head);
  }

  /** Has the whole body produced once more, into a stream. */
  void writeTo(OutputStream out) throws IOException {
    HttpAsyncRequestProducer producer = borrow(host, head, count -> {}, () -> false);
    BodyChannels.produceInto(
        out,
        sink -> producer.produceContent(sink, (IOControl) sink),
        ContentEncoder.class,
        IOControl.class);
  }

  /** Passes all on to a producer, but for the request, which is known already. */
  private static class Borrowed implements HttpAsyncRequestProducer {
    final HttpAsyncRequestProducer producer;
    private final HttpHost host;
    private final HttpRequest head;

    Borrowed(HttpAsyncRequestProducer producer, HttpHost host, HttpRequest head) {
      this.producer = producer;
      this.host = host;
      this.head = head;
    }

    @Override
    public HttpHost getTarget() {
      return host;
    }

    @Override
    public HttpRequest generateRequest() throws IOException {
      return head;
    }

    @Override
    public void produceContent(ContentEncoder encoder, IOControl control) throws IOException {
      producer.produceContent(encoder, control);
    }

    @Override
    public void requestCompleted(HttpContext context) {
      producer.requestCompleted(context);
    }

    @Override
    public void failed(Exception failure) {
      producer.failed(failure);
    }

    @Override
    public boolean isRepeatable() {
      return producer.isRepeatable();
    }

    @Override
    public void resetRequest() throws IOException {
      producer.resetRequest();
    }

    @Override
    public void close() throws IOException {
      producer.close();
    }
  }
}
