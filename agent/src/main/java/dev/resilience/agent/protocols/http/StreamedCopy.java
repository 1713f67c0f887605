package dev.resilience.agent.protocols.http;

import org.jspecify.annotations.Nullable;

/**
 * The copy of a request's body that is made while the body is streamed, so that it can be sent
 * again.
 */
public final class StreamedCopy {
  private static final int MAX_BYTES = 16 << 20;

  private final long length;

  /** This object's monitor guards both. The copy is null once it has run out of room. */
  private @Nullable BodyCopy copy = new BodyCopy(MAX_BYTES);

  private boolean hasEnded;

  /** A length below 0 is unknown. */
  public StreamedCopy(long length) {
    this.length = length;
  }

  public synchronized void add(byte[] bytes, int offset, int count) {
    if (copy != null && (length > MAX_BYTES || !copy.tryAdd(bytes, offset, count))) {
      release();
    }
  }

  public synchronized void end() {
    hasEnded = true;
  }

  /** Returns null unless all of the body is there. */
  public synchronized @Nullable BodyCopy whole() {
    return copy != null && (length < 0 ? hasEnded : copy.size() == length) ? copy : null;
  }

  public synchronized void release() {
    if (copy != null) {
      copy.release();
      copy = null;
    }
  }
}
