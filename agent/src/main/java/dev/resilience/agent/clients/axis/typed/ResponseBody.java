package dev.resilience.agent.clients.axis.typed;

import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.IncomingBodies;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The body of a response. Axis parses it only after its transport has returned, but before the
 * application's call does. So its beginning is read inside the attempt, where the timeout applies.
 */
final class ResponseBody extends FilterInputStream {
  ResponseBody(InputStream body, @Nullable UnaryOperator<InputStream> watcher) {
    super(watcher == null ? body : watcher.apply(body));
  }

  /**
   * A length below 0 is unknown. Axis then reads until the server closes the connection, and so
   * does this.
   */
  void readAhead(long length, IncomingBodies<?> bodies) throws IOException {
    BodyCopy copy = new BodyCopy(IncomingBodies.MAX_KEPT_BYTES);
    byte[] part = new byte[4096];
    for (int count = 0; count >= 0 && copy.size() != length && copy.tryMakeRoom(part.length); ) {
      bodies.readsInAttempt();
      count = in.read(part);
      copy.tryAdd(part, 0, Math.max(0, count));
    }
    in = new SequenceInputStream(copy.open(), in);
  }
}
