package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.OwnFiles;
import dev.resilience.agent.runtime.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A file that one thread of one process holds. The system lets go of it when the process dies. */
final class LockedFile implements Closeable {
  private static final long POLL_NANOS = 200_000;

  /**
   * Closing any descriptor of a file drops the process's lock, so a thread opens a file only while
   * it has that file's permit.
   */
  private static final Map<Path, Semaphore> PERMITS = new ConcurrentHashMap<>();

  final RandomAccessFile content;
  private final Semaphore permit;
  private @Nullable FileLock lock;

  private LockedFile(Semaphore permit, Path path) throws IOException {
    this.permit = permit;
    this.content = new RandomAccessFile(path.toFile(), "rw");
  }

  /** Returns null if another thread or process holds the file for longer than the patience. */
  static @Nullable LockedFile tryAcquire(Path directory, String name, long patienceNanos)
      throws IOException {
    long start = System.nanoTime();
    Path path = directory.toRealPath().resolve(name);
    Semaphore permit = PERMITS.computeIfAbsent(path, unused -> new Semaphore(1, true));
    if (!take(permit, start + patienceNanos)) {
      return null;
    }
    LockedFile opened = null;
    boolean locked = false;
    try {
      OwnFiles.createIfAbsent(path);
      opened = new LockedFile(permit, path);
      locked = opened.lockAgainstOtherProcesses(start, patienceNanos);
      return locked ? opened : null;
    } finally {
      if (opened == null) {
        permit.release();
      } else if (!locked) {
        opened.close();
      }
    }
  }

  private static boolean take(Semaphore permit, long deadline) {
    while (true) {
      try {
        return permit.tryAcquire(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        // The thread is the agent's; some applications interrupt them all.
      }
    }
  }

  private boolean lockAgainstOtherProcesses(long start, long patienceNanos) throws IOException {
    while ((lock = content.getChannel().tryLock()) == null) {
      long waited = System.nanoTime() - start;
      if (waited >= patienceNanos) {
        return false;
      }
      Threads.pause(POLL_NANOS + waited / 100);
    }
    return true;
  }

  @Override
  @SuppressWarnings("try") // The block closes the file.
  public void close() {
    try (RandomAccessFile file = content) {
      // Closing a channel allocates before it unlocks, so a full heap would leave the file locked.
      if (lock != null) {
        lock.release();
      }
    } catch (IOException e) {
      // The lock has gone with the descriptor, and what was done under it stands.
    } finally {
      permit.release();
    }
  }
}
