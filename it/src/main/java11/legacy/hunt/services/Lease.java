package legacy.hunt.services;

import java.io.Closeable;

/** A result that must be closed, as a connection or a response must. */
public final class Lease implements Closeable {
  final String answer;
  private final boolean ok;
  private volatile boolean closed;

  Lease(String answer, boolean ok) {
    this.answer = answer;
    this.ok = ok;
  }

  public boolean isOk() {
    return ok;
  }

  boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    closed = true;
  }
}
