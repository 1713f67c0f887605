package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.OwnFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Rows of numbers that JVMs pass to each other in files, without a lock or a sync. Each row ends
 * with a checksum, so a reader never takes a half-written or lost row for a real one.
 */
final class ChecksummedRows {
  private ChecksummedRows() {}

  private static int length(int fields) {
    return fields * Long.BYTES + Integer.BYTES;
  }

  /** Returns false if the disk did not take the row. */
  static boolean write(Path file, long row, long... fields) {
    ByteBuffer bytes = ByteBuffer.allocate(length(fields.length));
    for (long field : fields) {
      bytes.putLong(field);
    }
    bytes.putInt(RequestFormat.checksum(bytes.array(), bytes.position()));
    try {
      OwnFiles.createIfAbsent(file);
      try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
        out.seek(row * bytes.capacity());
        out.write(bytes.array());
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Returns null if the row is missing or damaged. */
  static long @Nullable [] read(RandomAccessFile file, long row, int count) throws IOException {
    byte[] bytes = new byte[length(count)];
    file.seek(row * bytes.length);
    if (file.read(bytes) != bytes.length) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    long[] fields = new long[count];
    for (int i = 0; i < count; i++) {
      fields[i] = in.getLong();
    }
    return in.getInt() == RequestFormat.checksum(bytes, count * Long.BYTES) ? fields : null;
  }
}
