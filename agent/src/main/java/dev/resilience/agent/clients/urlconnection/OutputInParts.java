package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.Tokens;
import java.io.IOException;
import java.io.OutputStream;

/** A streamed body whose every write is a part of its call. */
abstract class OutputInParts extends OutputStream {
  private final OutputStream body;

  OutputInParts(OutputStream body) {
    this.body = body;
  }

  /** Runs a write of this many bytes. A flush has none, and closing has -1. */
  abstract void asPart(Tokens.Transfer write, int count) throws IOException;

  @Override
  public void write(int single) throws IOException {
    write(new byte[] {(byte) single}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    asPart(() -> body.write(bytes, offset, count), count);
  }

  @Override
  public void flush() throws IOException {
    asPart(body::flush, 0);
  }

  @Override
  public void close() throws IOException {
    asPart(body::close, -1);
  }
}
