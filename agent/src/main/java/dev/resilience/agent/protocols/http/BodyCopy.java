package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.HeapBudget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a body in memory, which stays within its own limit and within the heap budget that all
 * such copies share. One thread at a time uses it.
 */
public final class BodyCopy {
  /** A call in flight costs its client more than this, so a smaller copy needs no reservation. */
  private static final int UNCOUNTED_BYTES = 8192;

  private final int limit;
  private byte[] bytes = {};
  private int size;
  private HeapBudget.@Nullable Reservation reservation;
  private int reserved = UNCOUNTED_BYTES;

  public BodyCopy(int limit) {
    this.limit = limit;
  }

  /** Returns false, and adds nothing, if there is no room. */
  public boolean tryAdd(byte[] more, int offset, int count) {
    if (!tryMakeRoom(count)) {
      return false;
    }
    System.arraycopy(more, offset, bytes, size, count);
    size += count;
    return true;
  }

  /**
   * Adds a whole stream and closes it. If there is no room, this returns false and leaves it open.
   */
  boolean tryAddAll(InputStream in) throws IOException {
    byte[] buffer = new byte[4096];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      if (!tryAdd(buffer, 0, count)) {
        return false;
      }
    }
    in.close();
    return true;
  }

  /** Returns whether that many more bytes can now be added. */
  public boolean tryMakeRoom(long count) {
    if (count > limit - size) {
      return false;
    }
    if (count <= bytes.length - size) {
      return true;
    }
    int capacity = (int) Math.min(limit, Math.max(size + count, 2L * bytes.length));
    if (capacity > reserved) {
      if (reservation == null) {
        reservation = HeapBudget.BODIES.reserveFor(this);
      }
      if (!reservation.tryGrow(capacity - reserved)) {
        return false;
      }
      reserved = capacity;
    }
    bytes = Arrays.copyOf(bytes, capacity);
    return true;
  }

  public int size() {
    return size;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  public void writeTo(OutputStream out) throws IOException {
    out.write(bytes, 0, size);
  }

  /** Reads the bytes without copying them. Closing the stream releases the copy. */
  public InputStream open() {
    return new ByteArrayInputStream(bytes, 0, size) {
      @Override
      public void close() {
        release();
      }
    };
  }

  /** Gives back the copy's part of the budget, which otherwise lasts until it is collected. */
  public void release() {
    if (reservation != null) {
      reservation.release();
    }
  }
}
