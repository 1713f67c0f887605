package dev.resilience.agent.protocols.http.queue;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link CallSpan} of each request, in files beside the requests' own, for all JVMs. A
 * span that is lost only makes its request go alone, so nothing here is synced. An instance reads
 * one store's spans for one thread.
 */
final class History implements Closeable {
  private static final int ROWS_IN_A_FILE = 1024;

  /** A row has the request's number and time, which tell whose it is, and then the span. */
  private static final int FIELDS = 6;

  private @Nullable RandomAccessFile open;
  private long openNumber = -1;

  static Path folder(Store store) {
    return store.root.resolve("history");
  }

  /** Says which file has the request's row. */
  static long fileNumber(Entry entry) {
    return entry.number / ROWS_IN_A_FILE;
  }

  private static Path file(Entry entry) {
    return folder(entry.store).resolve(Long.toString(fileNumber(entry)));
  }

  /** Returns false if the disk did not take the span. */
  static boolean record(Entry entry, CallSpan span) {
    return ChecksummedRows.write(
        file(entry),
        entry.number % ROWS_IN_A_FILE,
        entry.number,
        entry.sinceMillis,
        span.startNanos,
        span.endNanos,
        span.startMillis,
        span.endMillis);
  }

  /** A request that was put back in the queue has a new time, and so its span is unknown. */
  CallSpan spanOf(Entry entry) {
    try {
      if (openNumber != fileNumber(entry)) {
        close();
        openNumber = fileNumber(entry);
        open = new RandomAccessFile(file(entry).toFile(), "r");
      }
      long[] row =
          open == null ? null : ChecksummedRows.read(open, entry.number % ROWS_IN_A_FILE, FIELDS);
      return row != null && row[0] == entry.number && row[1] == entry.sinceMillis
          ? new CallSpan(row[2], row[3], row[4], row[5])
          : CallSpan.UNKNOWN;
    } catch (IOException missing) {
      return CallSpan.UNKNOWN;
    }
  }

  /** Deletes the files that no waiting request has a row in. */
  static void sweep(Store store, Set<Long> inUse) throws IOException {
    Store.deleteOld(
        folder(store), name -> name.matches("\\d{1,18}") && !inUse.contains(Long.valueOf(name)));
  }

  @Override
  public void close() throws IOException {
    RandomAccessFile file = open;
    open = null;
    if (file != null) {
      file.close();
    }
  }
}
