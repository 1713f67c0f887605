package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.http.Interposed;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the channel to which an async client's producer writes the body of a request. That
 * is a {@code ContentEncoder} in version 4, and a {@code DataStreamChannel} in version 5.
 */
public final class BodyChannels {
  /** Writes the next part of a body, if it has one at hand. */
  public interface Producer<T> {
    void produce(T channel) throws IOException;
  }

  private BodyChannels() {}

  /** Returns the same channel, which reports how many bytes the connection takes. */
  public static <T> T counting(Object channel, Class<T> type, IntConsumer moved) {
    return Interposed.before(
        channel,
        type,
        (method, arguments, own) -> {
          Object result = own.call();
          boolean isWrite = method.equals("write") || method.equals("transfer");
          if (isWrite && result != null && ((Number) result).intValue() > 0) {
            moved.accept(((Number) result).intValue());
          }
          return result;
        });
  }

  /** Has a whole body produced into a stream, through a channel with these interfaces. */
  public static <T> void produceInto(
      OutputStream out, Producer<T> producer, Class<T> type, Class<?>... more) throws IOException {
    Sink sink = new Sink(out);
    T channel = Interposed.before(sink, type, sink, more);
    for (int idle = 0; !sink.hasEnded; idle = sink.hasMoved ? 0 : idle + 1) {
      if (idle > 1) {
        throw new IOException("the body is not at hand");
      }
      sink.hasMoved = false;
      producer.produce(channel);
    }
  }

  private static final class Sink implements Interposed.Handler {
    private final OutputStream out;
    boolean hasMoved;
    boolean hasEnded;

    Sink(OutputStream out) {
      this.out = out;
    }

    @Override
    public @Nullable Object handle(String method, @Nullable Object[] arguments, Interposed.Own own)
        throws Throwable {
      switch (method) {
        case "write":
          ByteBuffer part = (ByteBuffer) Objects.requireNonNull(arguments[0]);
          byte[] bytes = new byte[part.remaining()];
          part.get(bytes);
          out.write(bytes);
          hasMoved |= bytes.length > 0;
          return bytes.length;
        case "complete":
        case "endStream":
          hasEnded = true;
          return null;
        case "isCompleted":
          return hasEnded;
        case "hashCode":
        case "toString":
          return own.call();
        default:
          return null; // A stream needs no flow control.
      }
    }
  }
}
