package dev.resilience.agent.clients.http;

import dev.resilience.agent.guard.Environment;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/**
 * The body of a failed response, read so that its connection is free while the call waits or falls
 * back. The caller gets it after all if nothing better comes.
 */
public final class KeptBody {
  public static final int MAX_BYTES = 1 << 20;
  public static final long PATIENCE_NANOS = 500_000_000;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private boolean whole;

  private KeptBody() {}

  /** Reads the body, or as much as comes in good time. */
  public static KeptBody read(
      Callable<InputStream> body, Runnable dropConnection, Environment environment) {
    KeptBody kept = new KeptBody();
    Future<?> timer =
        environment.schedule(PATIENCE_NANOS, () -> environment.onWorker(dropConnection));
    try {
      InputStream in = body.call();
      byte[] buffer = new byte[4096];
      int count = in.read(buffer);
      for (; count >= 0 && kept.bytes.size() < MAX_BYTES; count = in.read(buffer)) {
        kept.bytes.write(buffer, 0, count);
      }
      if (count < 0) {
        kept.whole = true;
        in.close();
      }
    } catch (Exception broken) {
      // Whoever reads the kept body learns that it is not whole.
    } finally {
      timer.cancel(false);
    }
    if (!kept.whole) {
      dropConnection.run();
    }
    return kept;
  }

  /** A body that is not whole ends in an error, as it would have on its connection. */
  public InputStream open() {
    InputStream read = new ByteArrayInputStream(bytes.toByteArray());
    return whole
        ? read
        : new SequenceInputStream(
            read,
            new InputStream() {
              @Override
              public int read() throws IOException {
                throw new IOException("resilience: the rest of this failed response was dropped");
              }

              @Override
              public int read(byte[] into, int offset, int length) throws IOException {
                return read();
              }
            });
  }
}
