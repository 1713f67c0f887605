package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.protocols.http.BoundedBytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.DataStreamChannel;
import org.jspecify.annotations.Nullable;

/** Has an async request's repeatable body produced once more, into a stream. */
final class ProducedBody implements BoundedBytes.Body, DataStreamChannel {
  private final AsyncEntityProducer body;
  private final ByteArrayOutputStream produced = new ByteArrayOutputStream();
  private boolean ended;

  ProducedBody(AsyncEntityProducer body) {
    this.body = body;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    body.releaseResources(); // Rewinds it.
    try {
      while (!ended) {
        body.produce(this);
        if (!ended && produced.size() == 0) {
          throw new IOException("the body is not at hand");
        }
        produced.writeTo(out);
        produced.reset();
      }
    } finally {
      body.releaseResources();
    }
  }

  @Override
  public int write(ByteBuffer data) {
    byte[] bytes = new byte[data.remaining()];
    data.get(bytes);
    produced.write(bytes, 0, bytes.length);
    return bytes.length;
  }

  @Override
  public void requestOutput() {}

  @Override
  public void endStream() {
    ended = true;
  }

  @Override
  public void endStream(@Nullable List<? extends Header> trailers) {
    ended = true;
  }
}
