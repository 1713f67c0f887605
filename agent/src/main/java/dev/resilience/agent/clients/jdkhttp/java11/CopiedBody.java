package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.StreamedCopy;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;

/** A streamed body that is copied as it is first read, and comes from the copy after that. */
final class CopiedBody implements HttpRequest.BodyPublisher {
  private final HttpRequest.BodyPublisher own;
  private final StreamedCopy copy;
  private final AtomicBoolean hasBegun = new AtomicBoolean();

  CopiedBody(HttpRequest.BodyPublisher own) {
    this.own = own;
    copy = new StreamedCopy(own.contentLength());
  }

  boolean startsOver() {
    return !hasBegun.get() || copy.whole() != null;
  }

  void release() {
    copy.release();
  }

  @Override
  public long contentLength() {
    return own.contentLength();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super ByteBuffer> client) {
    BodyCopy whole = copy.whole();
    if (whole != null) {
      HttpRequest.BodyPublishers.ofByteArray(whole.toByteArray()).subscribe(client);
    } else if (hasBegun.getAndSet(true)) {
      own.subscribe(client); // The client reads it again by itself, as after a redirect.
    } else {
      own.subscribe(
          new Bodies.Mapping<ByteBuffer>(client, this::copied) {
            @Override
            public void onComplete() {
              copy.end();
              super.onComplete();
            }
          });
    }
  }

  private ByteBuffer copied(ByteBuffer part) {
    copy.add(BodyWatch.bytesOf(part), 0, part.remaining());
    return part;
  }
}
