package dev.resilience.agent.protocols.http.queue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/**
 * What a delivery loop has found out about its target. A file passes it to the writers of all JVMs.
 */
final class TargetStatus {
  static final TargetStatus UNKNOWN = new TargetStatus(false, 0);

  /** A delivery loop that is at work publishes its status far more often than this. */
  private static final long VALID_MILLIS = 3000;

  final boolean isFailing;

  /** How long a delivery holds up later ones; 0 until one has been answered. */
  final long latencyNanos;

  TargetStatus(boolean isFailing, long latencyNanos) {
    this.isFailing = isFailing;
    this.latencyNanos = latencyNanos;
  }

  private static Path file(Store store, String targetKey) {
    return store.root.resolve(targetKey + ".status");
  }

  void publish(Store store, String targetKey) {
    ChecksummedRows.write(
        file(store, targetKey), 0, System.currentTimeMillis(), isFailing ? 1 : 0, latencyNanos);
  }

  static TargetStatus read(Store store, String targetKey) {
    try (RandomAccessFile file = new RandomAccessFile(file(store, targetKey).toFile(), "r")) {
      long[] row = ChecksummedRows.read(file, 0, 3);
      return row != null && Math.abs(System.currentTimeMillis() - row[0]) < VALID_MILLIS
          ? new TargetStatus(row[1] != 0, row[2])
          : UNKNOWN;
    } catch (IOException missing) {
      return UNKNOWN;
    }
  }
}
