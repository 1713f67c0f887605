package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.StreamedCopy;
import dev.resilience.agent.spi.PausedCall;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * The body of a request, as one part of its call finds it. The bytes are in the connection's own
 * buffer, in a {@link HeldOutput} after a failed connect, or in the copy of a streamed body.
 */
final class RequestBody {
  /** Whether the application had been given a stream to the socket before this part. */
  final boolean wasStreamed;

  private final Internals internals;
  private final HttpURLConnection connection;
  private final Progress progress;

  /** The connection's own buffer, which a redirect takes from it. */
  private final @Nullable ByteArrayOutputStream poster;

  RequestBody(Internals internals, HttpURLConnection connection, Progress progress) {
    this.internals = internals;
    this.connection = connection;
    this.progress = progress;
    poster = internals.poster.get(connection);
    wasStreamed = internals.streamedBody.get(connection) != null;
  }

  boolean isReplayableAt(Part part) {
    if (part != Part.RESPONSE) {
      return !wasStreamed; // Nothing has been written yet.
    }
    if (copied() != null) {
      return true;
    }
    ByteArrayOutputStream held = progress.held;
    if (held == null) {
      return !wasStreamed && !internals.isStreaming(connection);
    }
    long announced = internals.fixedLength(connection);
    return !wasStreamed && !progress.heldIsPartial && (announced < 0 || held.size() == announced);
  }

  boolean hasBytes() {
    return buffered() != null || copied() != null;
  }

  void writeTo(OutputStream out) throws IOException {
    ByteArrayOutputStream bytes = buffered();
    BodyCopy copy = copied();
    if (bytes != null) {
      bytes.writeTo(out);
    } else if (copy != null) {
      copy.writeTo(out);
    }
  }

  /** Gives the connection the body again, for another attempt. */
  void restore() {
    internals.poster.set(connection, poster);
    internals.streamedBody.set(connection, null);
    BodyCopy copy = copied();
    if (copy != null) {
      internals.buffer(connection, copy);
    }
  }

  /** The rules may have changed since the body was held. The request must not go without it. */
  void refuseIfHeld() {
    if (progress.held != null) {
      PausedCall unused = progress.take();
      internals.failure.set(
          connection, IoFailures.rejection("resilience: the request could not be opened"));
    }
  }

  private @Nullable ByteArrayOutputStream buffered() {
    return progress.held != null ? progress.held : poster;
  }

  private @Nullable BodyCopy copied() {
    StreamedCopy copy = progress.copy;
    return copy == null ? null : copy.whole();
  }
}
