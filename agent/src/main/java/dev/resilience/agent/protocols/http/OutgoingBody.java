package dev.resilience.agent.protocols.http;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The body of a request, as far as retries, alternates and the queue need to know it. */
public final class OutgoingBody {
  public static final OutgoingBody NONE = new OutgoingBody(0, () -> true, out -> {});

  /** Writes a body. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Writes the body object of a client. */
  public interface Writer<B> {
    void write(B body, OutputStream out) throws IOException;
  }

  /** Whether the request has a body, or may have. */
  public final boolean exists;

  private final long length;
  private final BooleanSupplier replayable;
  private final Content content;

  /** A length below 0 is unknown. The content is asked for only if the body is replayable. */
  public OutgoingBody(long length, BooleanSupplier replayable, Content content) {
    this.exists = length != 0;
    this.length = length;
    this.replayable = replayable;
    this.content = content;
  }

  /** Describes the body object of a client, which is null if the request has none. */
  public static <B> OutgoingBody of(@Nullable B body, BodyParts parts, Writer<B> writer) {
    return body == null
        ? NONE
        : new OutgoingBody(-1, () -> parts.canStartOver(body), out -> writer.write(body, out));
  }

  /** Whether the body can be sent again, with all that it wraps. */
  public boolean isReplayable() {
    return replayable.getAsBoolean();
  }

  /** Returns the bytes, or null if there are more than the limit. */
  byte @Nullable [] copy(int limit) throws IOException {
    if (length > limit) {
      return null;
    }
    BoundedOutput out = new BoundedOutput(limit);
    try {
      content.writeTo(out);
    } catch (IOException failure) {
      if (!out.tooLong) {
        throw failure;
      }
    }
    return out.tooLong ? null : out.bytes.toByteArray();
  }

  private static final class BoundedOutput extends OutputStream {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    final int limit;
    boolean tooLong;

    BoundedOutput(int limit) {
      this.limit = limit;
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
}
