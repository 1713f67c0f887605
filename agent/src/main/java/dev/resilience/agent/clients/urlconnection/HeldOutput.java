package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.runtime.HeapBudget;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;

/**
 * Takes the body of a request that failed to open, for the fallbacks that need it. An application
 * that streams need not ask for the response, so then they run as soon as the body is complete.
 */
final class HeldOutput extends OutputStream {
  /** A body that is streamed may be of any size. */
  private static final int MAX_STREAMED = 16 << 20;

  private final HttpURLConnection connection;
  private final Progress progress;
  private final ByteArrayOutputStream bytes;
  private final HeapBudget.Reservation reservation;
  private final boolean streamed;
  private final long length;

  HeldOutput(HttpURLConnection connection, Internals internals, Progress progress) {
    ByteArrayOutputStream held = progress.held;
    this.connection = connection;
    this.progress = progress;
    this.bytes = held != null ? held : new ByteArrayOutputStream();
    this.streamed = internals.isStreaming(connection);
    this.length = internals.fixedLength(connection);
    progress.held = bytes;
    reservation = HeapBudget.BODIES.reserveFor(bytes);
  }

  @Override
  public void write(int single) throws IOException {
    write(new byte[] {(byte) single}, 0, 1);
  }

  @Override
  public void write(byte[] more, int offset, int count) throws IOException {
    if (streamed && (progress.heldIsPartial || !makeRoom(count))) {
      progress.heldIsPartial = true;
      throw new IOException(
          "resilience: the request failed, and its body is too large for a fallback");
    }
    bytes.write(more, offset, count);
    if (bytes.size() == length) {
      close();
    }
  }

  /** The buffer doubles as it grows. A body that is not streamed would be in memory anyway. */
  private boolean makeRoom(int count) {
    return count <= MAX_STREAMED - bytes.size() && reservation.tryGrow(2L * count);
  }

  @Override
  public void close() throws IOException {
    if (streamed) {
      try {
        connection.getResponseCode(); // Throws the failure if no fallback answers.
      } finally {
        reservation.release();
      }
    }
  }
}
