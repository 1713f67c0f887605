package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;

/** A body that goes straight to the socket. Each write is a part of the call, under its timeout. */
final class StreamedOutput extends OutputStream {
  private interface Write {
    void run() throws IOException;
  }

  private final OutputStream body;
  private final UrlRequest writing;
  private final Route route;

  private final GuardView guard;

  /**
   * How many bytes of the announced length are still to come. It is negative for a chunked body.
   */
  private long left;

  StreamedOutput(OutputStream body, UrlRequest writing, GuardView guard, long length) {
    this.guard = guard;
    this.left = length;
    this.body = body;
    this.writing = writing;
    this.route = new Route(guard, Collections.emptyList());
  }

  @Override
  public void write(int single) throws IOException {
    guarded(() -> body.write(single));
    wrote(1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    guarded(() -> body.write(bytes, offset, count));
    wrote(count);
  }

  @Override
  public void flush() throws IOException {
    guarded(body::flush);
  }

  @Override
  public void close() throws IOException {
    guarded(body::close);
    writing.progress.bodyIsComplete(guard);
  }

  private void wrote(int count) {
    left -= count;
    if (left == 0) {
      writing.progress.bodyIsComplete(guard);
    }
  }

  private void guarded(Write write) throws IOException {
    ResilienceCall token =
        writing.progress.done ? null : writing.enter(route, writing.connection, null);
    try {
      if (token == null || !token.skip) {
        write.run();
      }
    } catch (IOException | RuntimeException | Error failure) {
      Tokens.exit(token, failure);
      throw failure;
    }
    Tokens.exit(token, null);
  }
}
