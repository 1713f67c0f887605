package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.StreamedCopy;
import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;

/** A body that goes straight to the socket. Each write is under the call's timeout. */
final class StreamedOutput extends OutputInParts {
  private final UrlRequest writing;
  private final GuardView guard;
  private final Route route;

  /**
   * How many bytes of the announced length are still to come. It is negative for a chunked body.
   */
  private long left;

  StreamedOutput(OutputStream body, UrlRequest writing, GuardView guard, long length) {
    super(body);
    this.writing = writing;
    this.guard = guard;
    this.route = new Route(guard, Collections.emptyList());
    this.left = length;
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    super.write(bytes, offset, count);
    StreamedCopy copy = writing.progress.copy;
    if (copy != null) {
      copy.add(bytes, offset, count);
    }
  }

  @Override
  public void close() throws IOException {
    super.close();
    StreamedCopy copy = writing.progress.copy;
    if (copy != null) {
      copy.end();
    }
  }

  @Override
  void asPart(Tokens.Transfer write, int count) throws IOException {
    Progress progress = writing.progress;
    Tokens.around(
        progress.done ? null : writing.call.enter(route, writing.connection, null), write);
    left -= Math.max(0, count);
    if (count < 0 || (count > 0 && left == 0)) {
      progress.bodyIsComplete(guard);
    }
  }
}
