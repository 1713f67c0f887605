package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Stoppable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A response body whose every read is under {@code idleTimeout}, and feeds {@code lastGood}. */
final class BodyStream extends FilterInputStream {
  private static final int BUFFER = 8192;

  private final GuardView guard;
  private final Stoppable reading;
  private final long length;
  private final boolean drainsOnClose;
  private final byte[] one = new byte[1];
  private volatile @Nullable Recording recording;
  private long count;
  private int lastRead;

  /** A length below 0 is unknown. */
  BodyStream(
      InputStream body,
      long length,
      GuardView guard,
      @Nullable Recording recording,
      boolean mayCloseSocket,
      boolean drainsOnClose) {
    super(body);
    this.length = length;
    this.guard = guard;
    this.recording = recording;
    this.drainsOnClose = drainsOnClose;
    this.reading =
        new Stoppable() {
          @Override
          public Throwable timeout(String message, @Nullable Throwable cause) {
            return IoFailures.timeout(message, cause);
          }

          @Override
          public StoppedBy stoppedBy() {
            return mayCloseSocket ? StoppedBy.SOCKET_OR_INTERRUPT : StoppedBy.INTERRUPT;
          }

          @Override
          public WhenLate whenLate() {
            return WhenLate.RUN; // Closing has to reach the client, or its connection leaks.
          }
        };
  }

  @Override
  public int read() throws IOException {
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int offset, int most) throws IOException {
    try {
      Tokens.around(
          Calls.get().afterwards(guard, reading), () -> lastRead = in.read(bytes, offset, most));
    } catch (IOException | RuntimeException | Error failure) {
      endRecording(false);
      throw failure;
    }
    record(bytes, offset, lastRead);
    return lastRead;
  }

  @Override
  public long skip(long most) throws IOException {
    byte[] skipped = new byte[(int) Math.max(0, Math.min(most, BUFFER))];
    return Math.max(0, read(skipped, 0, skipped.length));
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // One thread reads a body.
  public void reset() throws IOException {
    endRecording(false);
    in.reset();
  }

  @Override
  public void close() throws IOException {
    try {
      // A parser stops at the last brace, and so never sees the end of a chunked body.
      while (drainsOnClose && recording != null && skip(BUFFER) > 0) {}
    } catch (IOException notWhole) {
      // The application has not asked for the rest.
    } finally {
      endRecording(false);
      Tokens.around(Calls.get().afterwards(guard, reading), in::close);
    }
  }

  private void endRecording(boolean isWhole) {
    Recording copy = recording;
    recording = null;
    if (copy != null) {
      copy.end(isWhole);
    }
  }

  private void record(byte[] bytes, int offset, int read) {
    Recording copy = recording;
    if (copy == null) {
      return;
    }
    if (read > 0) {
      copy.append(bytes, offset, read);
      count += read;
    }
    // HttpURLConnection reports a body that was cut short as a plain end.
    if (length < 0 ? read < 0 : count == length) {
      endRecording(true);
    }
  }
}
