package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The body of a failed response, read so that its connection is free while the call waits or falls
 * back. The caller gets it after all if nothing better comes.
 */
public final class KeptBody {
  public static final int MAX_BYTES = 1 << 20;
  public static final long PATIENCE_NANOS = 500_000_000;

  private final BodyCopy bytes = new BodyCopy(MAX_BYTES);
  private boolean whole;

  private KeptBody() {}

  /** Reads the body, or as much as comes in good time. The guard is null if no attempt has run. */
  static KeptBody read(
      Callable<InputStream> body,
      Runnable dropConnection,
      Environment environment,
      @Nullable GuardView guard) {
    KeptBody kept = new KeptBody();
    Future<?> timer =
        environment.schedule(
            PATIENCE_NANOS,
            () -> {
              if (guard == null) {
                environment.onWorker(dropConnection);
              } else {
                guard.onWorker(dropConnection);
              }
            });
    try {
      InputStream in = body.call();
      byte[] buffer = new byte[4096];
      int count = in.read(buffer);
      while (count >= 0 && kept.bytes.tryAdd(buffer, 0, count)) {
        count = in.read(buffer);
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

  void release() {
    bytes.release();
  }

  /** A body that is not whole ends in an error, as it would have on its connection. */
  public InputStream open() {
    InputStream read = bytes.open();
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
