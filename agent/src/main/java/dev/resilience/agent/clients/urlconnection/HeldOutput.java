package dev.resilience.agent.clients.urlconnection;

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
  }

  @Override
  public void write(int single) throws IOException {
    write(new byte[] {(byte) single}, 0, 1);
  }

  @Override
  public void write(byte[] more, int offset, int count) throws IOException {
    if (streamed && (progress.heldIsPartial || count > MAX_STREAMED - bytes.size())) {
      progress.heldIsPartial = true;
      throw new IOException(
          "resilience: the request failed, and its body is too large for a fallback");
    }
    bytes.write(more, offset, count);
    if (bytes.size() == length) {
      close();
    }
  }

  @Override
  public void close() throws IOException {
    if (streamed) {
      progress.heldIsPartial |= length >= 0 && bytes.size() != length;
      connection.getResponseCode(); // Throws the failure if no fallback answers.
    }
  }
}
