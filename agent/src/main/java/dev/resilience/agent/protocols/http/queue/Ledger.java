package dev.resilience.agent.protocols.http.queue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;

/**
 * Numbers requests and keeps a directory within its bounds, for all JVMs. The file only spares a
 * listing for each request: it counts what came and not what went, and is rebuilt from the files
 * whenever it says that the queue is full. A ledger is used only under its file's lock.
 */
final class Ledger {
  private static final int LENGTH = 3 * Long.BYTES;

  /** Finding the queue full may take a tenth of the time at most. */
  private static final int REST_FACTOR = 10;

  private final Store store;
  private final int maxEntries;
  private final long maxSize;

  /** The file is never synced, so one from before this JVM's time is not trusted. */
  private boolean isTrusted;

  private long restUntil = System.nanoTime();
  private long next;
  private long entries;
  private long bytes;

  Ledger(Store store, int maxEntries, long maxSize) {
    this.store = store;
    this.maxEntries = maxEntries;
    this.maxSize = maxSize;
  }

  /** Takes room for a file, and returns its number. */
  long reserve(RandomAccessFile file, int size) throws IOException {
    byte[] content = new byte[LENGTH];
    boolean whole = file.read(content) == LENGTH;
    ByteBuffer fields = ByteBuffer.wrap(content);
    next = fields.getLong();
    entries = fields.getLong();
    bytes = fields.getLong();
    long start = System.nanoTime();
    if (!isTrusted || !whole || (!fits(size) && start - restUntil >= 0)) {
      recount();
      if (!fits(size)) {
        restUntil = start + REST_FACTOR * (System.nanoTime() - start);
      }
    }
    boolean fits = fits(size);
    if (fits) {
      next++;
      entries++;
      bytes += size;
    }
    file.seek(0);
    file.write(ByteBuffer.allocate(LENGTH).putLong(next).putLong(entries).putLong(bytes).array());
    isTrusted = true;
    if (!fits) {
      throw new NotQueuedException(
          "the queue is full: with what is set aside it would pass "
              + (entries >= maxEntries ? "maxEntries" : "maxSize"));
    }
    return next - 1;
  }

  private boolean fits(int size) {
    return entries < maxEntries && bytes + size <= maxSize;
  }

  private void recount() throws IOException {
    next = next > 0 && next < 1_000_000_000_000_000L ? next : 1;
    entries = 0;
    bytes = 0;
    store.forEach(
        entry -> {
          next = Math.max(next, entry.number + 1);
          entries++;
          bytes += entry.file.toFile().length();
        });
  }
}
