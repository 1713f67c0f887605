package dev.resilience.agent.protocols.http;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Collects a request body for the queue, and stops at a limit. */
public final class BoundedBytes extends OutputStream {
  /** Writes a body. */
  public interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final int limit;
  private boolean tooLong;

  private BoundedBytes(int limit) {
    this.limit = limit;
  }

  /** Null if there are more bytes than the limit. */
  public static byte @Nullable [] of(Body body, int limit) throws IOException {
    BoundedBytes out = new BoundedBytes(limit);
    try {
      body.writeTo(out);
    } catch (IOException failure) {
      if (!out.tooLong) {
        throw failure;
      }
    }
    return out.tooLong ? null : out.bytes.toByteArray();
  }

  @Override
  public void write(int single) throws IOException {
    write(new byte[] {(byte) single}, 0, 1);
  }

  @Override
  public void write(byte[] more, int offset, int count) throws IOException {
    if (count > limit - bytes.size()) {
      tooLong = true;
      throw new IOException("the body is too long");
    }
    bytes.write(more, offset, count);
  }
}
