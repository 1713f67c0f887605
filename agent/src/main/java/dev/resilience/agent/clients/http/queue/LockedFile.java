package dev.resilience.agent.clients.http.queue;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A file that one thread of one process holds. The system lets go of it when the process dies. */
final class LockedFile implements Closeable {
  private static final long PATIENCE_NANOS = 5_000_000_000L;
  private static final long POLL_NANOS = 200_000;

  /** Closing any descriptor of a file drops the process's lock, so only its holder opens it. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  final RandomAccessFile content;
  private final Path path;

  private LockedFile(Path path, RandomAccessFile content) {
    this.path = path;
    this.content = content;
  }

  static LockedFile acquire(Path directory, String name) throws IOException {
    long start = System.nanoTime();
    do {
      LockedFile locked = tryAcquire(directory, name);
      if (locked != null) {
        return locked;
      }
      Thread.interrupted();
      LockSupport.parkNanos(POLL_NANOS + (System.nanoTime() - start) / 100);
    } while (System.nanoTime() - start < PATIENCE_NANOS);
    throw new NotQueuedException("another process keeps " + directory + " locked");
  }

  /** Null if another has it. */
  static @Nullable LockedFile tryAcquire(Path directory, String name) throws IOException {
    Path path = directory.toRealPath().resolve(name);
    if (!HELD.add(path)) {
      return null;
    }
    LockedFile locked = null;
    try {
      locked = open(path);
      return locked;
    } finally {
      if (locked == null) {
        HELD.remove(path);
      }
    }
  }

  private static @Nullable LockedFile open(Path path) throws IOException {
    try {
      if (!path.toFile().exists()) {
        OwnFiles.create(path);
      }
    } catch (FileAlreadyExistsException byAnotherJvm) {
      // It serves as well.
    }
    RandomAccessFile content = new RandomAccessFile(path.toFile(), "rw");
    boolean locked = false;
    try {
      locked = content.getChannel().tryLock() != null;
      return locked ? new LockedFile(path, content) : null;
    } finally {
      if (!locked) {
        content.close();
      }
    }
  }

  @Override
  public void close() {
    try {
      content.close();
    } catch (IOException e) {
      // The lock has gone with the descriptor, and what was done under it stands.
    } finally {
      HELD.remove(path);
    }
  }
}
