package legacy.safety;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.Optional;

/** A method that always fails, with arguments that may hold a stream. */
public final class Uploading {
  private Uploading() {}

  private static class Upload {
    @SuppressWarnings("UnusedVariable") // Only the agent reads it.
    final Object content;

    Upload(Object content) {
      this.content = content;
    }
  }

  private static final class Session extends Upload implements Closeable {
    Session(InputStream wire) {
      super(wire);
    }

    @Override
    public void close() {}
  }

  /** Returns the fallback's answer or "failed", and then the number of attempts. */
  public static String upload(String shape) {
    try {
      return store(shape, argument(shape)) + " " + Tally.of(shape);
    } catch (IOException e) {
      return "failed " + Tally.of(shape);
    }
  }

  private static Object argument(String shape) {
    InputStream stream = new ByteArrayInputStream(new byte[1]);
    switch (shape) {
      case "field":
        return new Upload(stream);
      case "list":
        return Collections.singletonList(new Upload(Optional.of(stream)));
      case "map":
        return Collections.singletonMap("rows", Arrays.asList(1, 2).iterator());
      case "session":
        return new Session(stream);
      default:
        return new Upload(new byte[1]);
    }
  }

  static String store(String shape, Object upload) throws IOException {
    Tally.add(shape);
    throw new IOException("reset");
  }

  static String spool(String shape, Object upload) {
    return "spooled";
  }
}
