package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.StreamedCopy;
import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * A body that goes straight to the socket. Each write is a part of its call, so it is under the
 * call's timeout, and shadow rules measure it.
 */
final class StreamedOutput extends OutputStream {
  private final OutputStream body;
  private final UrlRequest request;
  private final Progress progress;
  private final Route route;

  /**
   * How many bytes of the announced length are still to come. It is negative for a chunked body.
   */
  private long left;

  /** The guard is null if only shadow rules match the request. */
  StreamedOutput(OutputStream body, UrlRequest request, @Nullable GuardView guard) {
    this.body = body;
    this.request = request;
    progress = request.progress;
    route = new Route(guard, Collections.emptyList());
    left = request.internals.fixedLength(request.connection);
  }

  @Override
  public void write(int single) throws IOException {
    write(new byte[] {(byte) single}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    asPart(() -> body.write(bytes, offset, count), count > 0 && count == left);
    left -= count;
    StreamedCopy copy = progress.copy;
    if (copy != null) {
      copy.add(bytes, offset, count);
    }
  }

  @Override
  public void flush() throws IOException {
    asPart(body::flush, false);
  }

  @Override
  public void close() throws IOException {
    asPart(body::close, true);
    StreamedCopy copy = progress.copy;
    if (copy != null) {
      copy.end();
    }
  }

  private void asPart(Tokens.Transfer write, boolean completesBody) throws IOException {
    boolean isGuarded = route.guard != null && !progress.done;
    Tokens.around(
        isGuarded ? request.call.enter(route, request.connection, null) : null,
        progress.shadowed.measuring(write));
    if (completesBody && route.guard != null) {
      progress.bodyIsComplete(route.guard);
    }
  }
}
