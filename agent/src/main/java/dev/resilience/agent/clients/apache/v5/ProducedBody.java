package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.protocols.http.OutgoingBody;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.DataStreamChannel;
import org.jspecify.annotations.Nullable;

/** Has an async request's repeatable body produced once more, into a stream. */
final class ProducedBody implements DataStreamChannel {
  private final OutputStream out;
  private boolean hasMoved;
  private boolean ended;

  private ProducedBody(OutputStream out) {
    this.out = out;
  }

  static void write(AsyncEntityProducer body, OutputStream out) throws IOException {
    body.releaseResources(); // Rewinds it.
    try {
      for (ProducedBody channel = new ProducedBody(out); !channel.ended; channel.hasMoved = false) {
        body.produce(channel);
        if (!channel.ended && !channel.hasMoved) {
          throw new IOException("the body is not at hand");
        }
      }
    } finally {
      body.releaseResources();
    }
  }

  @Override
  public int write(ByteBuffer data) throws IOException {
    hasMoved |= data.hasRemaining();
    return OutgoingBody.drain(data, out);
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
